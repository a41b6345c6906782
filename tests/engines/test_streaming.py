import tracemalloc
from types import SimpleNamespace

from jhu_robust.engines import streaming
from jhu_robust.engines.jobs import Hypothesis, TranslateJob
from jhu_robust.files import write_lines

SILENT = SimpleNamespace(report=lambda *_: None)


def never_cut(source, written):
    return False


def job_for(lines, folder):
    write_lines(folder / "source", lines)
    return TranslateJob(models=(folder,), source=folder / "source", output=folder / "output")


def test_repeats_are_decoded_once_and_longest_first(tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "_WINDOW_LINES", 4)
    lines, decoded = ["a", "b c", "a", "", "b c", "d e f", "a"], []

    def reverse(sentences):
        decoded.extend(map(" ".join, sentences))
        return [[Hypothesis(sentence[::-1], 0.0)] for sentence in sentences]

    job = job_for(lines, tmp_path)
    streaming.translate_file(job, 9, reverse, never_cut, SILENT)
    assert decoded == ["b c", "a", "d e f"]
    assert [" ".join(result[0].tokens) for result in job.results()] == [line[::-1] for line in lines]


def test_memory_does_not_grow_with_the_input(tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "_WINDOW_LINES", 100)
    monkeypatch.setattr(streaming, "_REMEMBERED_LINES", 200)

    def peak(lines):
        job = job_for(map(str, range(lines)), tmp_path)
        tracemalloc.start()
        streaming.translate_file(
            job, 9, lambda sentences: [[Hypothesis(s, 0.0)] for s in sentences], never_cut, SILENT
        )
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(20000) < 1.5 * peak(2000)
