"""`python -m benchmarks.documents DATA FOLDER [KEY=VALUE]...`: an entry of WMT24's social-media documents.

They are regrouped into the WMT25 layout, and into WMT26's HTML with links, emphasis and lists added.
"""

import html
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.speed.bench import PROGRAMS, run
from jhu_robust.corpus import read_lines
from jhu_robust.errors import SubmissionError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.submission import check_submission

_TAG = re.compile(r"<[^<>]+>")
_BLOCK_TAG = re.compile(r"</?(?:p|ul|li)>")


def _social_documents(data: Path) -> dict[str, list[tuple[str, ...]]]:
    """Each document's paragraphs, with their references."""
    documents: dict[str, list[tuple[str, ...]]] = {}
    files = (read_lines(data / "wmt24" / name) for name in ("en-de.docs", "source.en", "en-de.refA.txt"))
    for label, *texts in zip(*files, strict=True):
        if label.startswith("social\t"):
            documents.setdefault(label.split("\t")[1], []).append(tuple(texts))
    return documents


def _as_html(paragraphs: list[str]) -> str:
    blocks = []
    for number, paragraph in enumerate(paragraphs):
        words = html.escape(paragraph, quote=False).split(" ")
        if len(words) >= 4:
            words[1] = f"<em>{words[1]}</em>"
        if len(words) >= 8:
            words[4:6] = [f'<a href="https://example.org/?post={number}&amp;x=1">{" ".join(words[4:6])}</a>']
        blocks.append(("<ul><li>{}</li></ul>" if number % 4 == 3 else "<p>{}</p>").format(" ".join(words)))
    return "\n".join(blocks)


def _records(data: Path, layout: str) -> Iterator[dict[str, Any]]:
    for name, paragraphs in _social_documents(data).items():
        sources, references = map(list, zip(*paragraphs, strict=True))
        if layout == "wmt25":
            texts = {"src_text": "\n\n".join(sources), "refs": {"refA": {"ref": "\n\n".join(references)}}}
            yield {"doc_id": f"en-de_DE_#_social_#_{name}", "src_lang": "en", "tgt_lang": "de_DE", **texts}
        else:
            texts = {"source_doc": _as_html(sources), "refs": {"refA": {"ref": _as_html(references)}}}
            yield {"doc_id": name, "tgt_lang": "de", **texts}


def _examine(source: Path, submission: Path) -> str:
    """It compares the shapes by rules of its own, and not by those that `check` applies."""
    originals, answers = (list(map(json.loads, stored_lines(file))) for file in (source, submission))
    paragraphs = tags = kept = 0
    for original, answer in zip(originals, answers, strict=True):
        old, new = original.get("src_text") or original["source_doc"], answer["hypothesis"]
        rule = _BLOCK_TAG if "source_doc" in original else re.compile("\n\n")
        own_tags = [sorted(_TAG.findall(text)) if "source_doc" in original else [] for text in (old, new)]
        kept += rule.findall(old) == rule.findall(new) and own_tags[0] == own_tags[1]
        paragraphs, tags = paragraphs + len(re.split("\n+", old)), tags + len(own_tags[0])
    flat = submission.with_name(f"flattened-{source.name}")
    flattened = (
        each | {"hypothesis": " ".join(_TAG.sub("", each["hypothesis"]).split())} for each in answers
    )
    write_lines(flat, map(json.dumps, flattened))
    verdicts = [_verdict(file, source) for file in (submission, flat)]
    return f"| {source.stem} | {kept} of {len(answers)} | {paragraphs} | {tags} | {' | '.join(verdicts)} |"


def _verdict(submission: Path, source: Path) -> str:
    try:
        check_submission(submission, source, Pair("en", "de"))
    except SubmissionError:
        return "refused"
    return "OK"


def main(data: Path, folder: Path, overrides: list[str]) -> None:
    sources = {layout: folder / f"{layout}.jsonl" for layout in ("wmt25", "wmt26")}
    for layout, source in sources.items():
        write_lines(source, map(json.dumps, _records(data, layout)))
        overrides += [f"submissions.{layout}.source={source}", f"submissions.{layout}.formats=jsonl"]
    recipe, program = Path(__file__).with_name("en-de-documents.yaml"), PROGRAMS / "jhu-robust"
    places = ("--data", data, "--work", folder / "work", "--submissions", folder)
    seconds, _ = run(program, "run", recipe, *places, *(f"--set={each}" for each in overrides))
    print(f"The run took {seconds:.0f} s.\n")
    print(
        "| layout | documents in shape | paragraphs | tags | check | flattened |\n|---|---|---|---|---|---|"
    )
    submissions = {source: folder / f"en-de-documents-demo.{source.name}" for source in sources.values()}
    for source, submission in submissions.items():
        print(_examine(source, submission))
    for source, submission in submissions.items():
        print(run(program, "score", submission, "--ref", source, "--pair", "en-de")[1])


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), sys.argv[3:])
