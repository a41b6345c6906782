"""Says in words where a system breaks, from the figures of its robustness card."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import regex

from jhu_robust.languages import UNSPACED
from jhu_robust.metrics.groups import FEWEST_TO_TEST
from jhu_robust.results.card import CardComparison, Condition, Evidence, Example, SystemCard
from jhu_robust.results.scores import SIGNIFICANT

_Fault = Literal["empty", "looping", "untranslated"]

_NOISES = {
    "all": "typos of all kinds",
    "delete": "dropped letters",
    "insert": "extra letters",
    "replace": "wrong letters",
    "switch": "swapped letters",
    "natural": "real misspellings",
}
_FAULTS: dict[_Fault, str] = {
    "empty": "is empty",
    "looping": "loops",
    "untranslated": "is left untranslated",
}
_SPANS = "links, names and emoji"
_WORD = regex.compile(rf"[^\s{UNSPACED}]+|\s+|.")


class Finding(NamedTuple):
    share: float
    """The part of the score, of the outputs or of the spans that is lost. It ranks the findings."""
    text: str
    example: Example | None
    """A card of an earlier release has none."""

    @property
    def marked_source(self) -> list[tuple[str, bool]]:
        """The example's source in pieces, each with whether the noise has changed it."""
        assert self.example
        usual, noisy = (_WORD.findall(self.example[key]) for key in ("usual_source", "source"))
        # Marks on every word of a line in upper case would show nothing.
        if self.example["source"].casefold() == self.example["usual_source"].casefold():
            return [(self.example["source"], False)]
        changes = SequenceMatcher(None, usual, noisy, autojunk=False).get_opcodes()
        pieces = (("".join(noisy[start:end]), kind != "equal") for kind, _, _, start, end in changes)
        return [(text, is_noise) for text, is_noise in pieces if text]

    @property
    def rows(self) -> list[tuple[str, str]]:
        """The texts of the example, each with its title."""
        if not (example := self.example):
            return []
        rows = [("source", example["source"]), ("translation", example["translation"])]
        if example["source"] != example["usual_source"]:
            rows += [
                ("clean source", example["usual_source"]),
                ("its translation", example["usual_translation"]),
            ]
        return [*rows, ("reference", example["reference"])]


class SystemFindings(NamedTuple):
    system: str
    findings: list[Finding]
    """The worst comes first."""
    remarks: list[str]
    """What was not found, and what could not be tested."""


class _Change(NamedTuple):
    """What one noise does to BLEU."""

    noise: str
    before: float
    after: float
    evidence: Evidence
    how: str = ""

    @property
    def is_loss(self) -> bool:
        return round(self.after, 1) < round(self.before, 1)

    @property
    def p(self) -> float | None:
        return self.evidence.get("p")


def noise_in_words(condition: str) -> str:
    """For `switch 5%`, gives `swapped letters`. Other conditions have plain names already."""
    kind, _, level = condition.partition(" ")
    return _NOISES.get(kind, condition) if level.endswith("%") else condition


def card_findings(card: CardComparison) -> list[SystemFindings]:
    return [_of_system(own, [each for each in card["systems"] if each is not own]) for own in card["systems"]]


def _of_system(own: SystemCard, others: Sequence[SystemCard]) -> SystemFindings:
    changes = _changes(own)
    losses = [each for each in changes if each.is_loss and (each.p is None or each.p < SIGNIFICANT)]
    findings = [*(_loss(each, others) for each in losses), *_faults(own["conditions"]), *_lost_spans(own)]
    remarks = []
    if any(each.p is None for each in losses):
        remarks.append(
            f"A loss without a p-value was not tested, and may be chance. A test needs {FEWEST_TO_TEST} "
            "segments."
        )
    if harmless := [each.noise for each in changes if each not in losses]:
        remarks.append(f"No significant loss of BLEU was found with: {'; '.join(harmless)}.")
    if not any(row[fault] for row in own["conditions"] for fault in _FAULTS):
        remarks.append("No output is empty, loops or is left untranslated.")
    if own["spans"]["kept"] == own["spans"]["planted"]:
        remarks.append(f"All {own['spans']['planted']:,} inserted {_SPANS} reach the output.")
    return SystemFindings(own["system"], sorted(findings, key=lambda each: -each.share), remarks)


def _changes(card: SystemCard) -> list[_Change]:
    spans = card["spans"]
    changes = [
        _Change(_named(row), row["usual_bleu"], row["bleu"], row, ", ignoring case," * row["ignores_case"])
        for row in card["conditions"]
        if row["condition"] not in ("clean", "normalized real text")
    ]
    rest = " on the rest of the sentence"
    return [*changes, _Change(f"inserted {_SPANS}", spans["usual_bleu"], spans["rest_bleu"], spans, rest)]


def _loss(change: _Change, others: Sequence[SystemCard]) -> Finding:
    share = 1 - change.after / change.before
    test = "" if change.p is None else f" (p = {change.p:.3f})"
    text = (
        f"With {change.noise}, BLEU{change.how} falls by {share:.0%}, from {change.before:.1f} to "
        f"{change.after:.1f}{test}."
    )
    for other in others:
        for theirs in (each for each in _changes(other) if each.noise == change.noise):
            text += f" For {other['system']} it goes from {theirs.before:.1f} to {theirs.after:.1f}."
    return Finding(share, text, change.evidence.get("examples", {}).get("loss"))


def _faults(conditions: Sequence[Condition]) -> Iterator[Finding]:
    """Each fault is shown under the noise that has most of it, unless clean text has half as much."""
    for fault, words in _FAULTS.items():
        clean, worst = conditions[0], max(conditions, key=lambda row: row[fault] / row["segments"])
        if not worst[fault]:
            continue
        if clean[fault] / clean["segments"] >= worst[fault] / worst["segments"] / 2:
            worst = clean
        text = f"the output {words} in {worst[fault]:,} of {worst['segments']:,} segments"
        if worst is clean:
            text = f"Even on clean text, {text}."
        else:
            text = (
                f"With {_named(worst)}, {text}, against {clean[fault]:,} of {clean['segments']:,} clean ones."
            )
        yield Finding(worst[fault] / worst["segments"], text, worst.get("examples", {}).get(fault))


def _lost_spans(card: SystemCard) -> Iterator[Finding]:
    spans = card["spans"]
    if lost := spans["planted"] - spans["kept"]:
        text = f"Of {spans['planted']:,} inserted {_SPANS}, the output loses or damages {lost:,}."
        yield Finding(lost / spans["planted"], text, spans.get("examples", {}).get("lost"))


def _named(row: Condition) -> str:
    words = noise_in_words(row["condition"])
    return words if words == row["condition"] else f"{words} at {row['condition'].partition(' ')[2]}"
