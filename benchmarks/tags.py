"""Measures whether inline tags stay around the right words, through `translate` and through `submit`.

python -m benchmarks.tags --data DATA [--model NAME] [--beam N] [--harden] [--test]

The tagged lines of `tagged-help` are dealt out in turn to a development part and a test part.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree
from sacrebleu import CHRF

from jhu_robust.corpus import read_pairs
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.submission import source_segments, write_submission
from jhu_robust.system import System

_PAIR = Pair("en", "de")
# These hold whole sentences, which are easy to keep inside them.
_BLOCKS = ("line", "ul", "ol", "li", "p")


def tagged_lines(data: Path, is_test: bool) -> list[tuple[str, str]]:
    pairs = read_pairs([data / "tagged-help/dev.en-de.jsonl.gz"], _PAIR)
    return [(source, reference) for source, reference in pairs if "<" in source][is_test::2]


def submitted(system: System, lines: Sequence[str], beam: int) -> list[str]:
    """Makes a document of each line, and takes the steps that `submit --run` takes."""
    records = (
        {"doc_id": str(number), "src_lang": "en", "tgt_lang": "de", "src_text": f"<div>{line}</div>"}
        for number, line in enumerate(lines)
    )
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "source.jsonl"), Path(folder, "submission.jsonl")
        write_lines(source, map(json.dumps, records))
        translations = list(system.translate(source_segments(source, _PAIR), beam))
        write_submission(translations, source, _PAIR, "benchmark", output)
        documents = [json.loads(record)["hypothesis"] for record in stored_lines(output)]
    return [document.removeprefix("<div>").removesuffix("</div>") for document in documents]


def contents(line: str) -> dict[str, list[str]]:
    """Gives the text of each element, by its name. It reads with lxml, and not with the code under test."""
    root = etree.fromstring(f"<line>{line}</line>", etree.XMLParser(recover=True))
    found = defaultdict(list)
    for element in root.iter():
        found[str(element.tag)].append(etree.tostring(element, method="text", encoding=str, with_tail=False))
    return found


def row(label: str, pairs: Sequence[tuple[str, str]], translations: Sequence[str]) -> str:
    """An element is compared with the reference's element of the same name and rank."""
    elements = lost = 0
    inside: list[tuple[str, str]] = []
    whole = []
    for (source, reference), translation in zip(pairs, translations, strict=True):
        given, wanted, written = map(contents, (source, reference, translation))
        whole.append((written["line"][0], wanted["line"][0]))
        for name in given.keys() - _BLOCKS:
            due, kept = (sum(bool(text.strip()) for text in each[name]) for each in (given, written))
            elements, lost = elements + due, lost + max(0, due - kept)
            inside += zip([*written[name], *[""] * len(wanted[name])], wanted[name], strict=False)
    scores = [
        CHRF().corpus_score([ours for ours, _ in each], [[theirs for _, theirs in each]]).score
        for each in (inside, whole)
    ]
    return f"| {label} | {elements} | {lost} | {scores[0]:.1f} | {scores[1]:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--beam", type=int, default=1)
    parser.add_argument("--harden", action="store_true")
    parser.add_argument("--test", action="store_true")
    options = parser.parse_args()
    pairs = tagged_lines(options.data, options.test)
    sources = [source for source, _ in pairs]
    print("| through | elements | lost or empty | chrF inside the tags | chrF of the line |")
    print("|---|---|---|---|---|")
    with System(f"hf:{options.model}", pair=_PAIR, harden=options.harden or None) as system:
        print(row("`translate`", pairs, list(system.translate(sources, options.beam))), flush=True)
        print(row("`submit`", pairs, submitted(system, sources, options.beam)))


if __name__ == "__main__":
    main()
