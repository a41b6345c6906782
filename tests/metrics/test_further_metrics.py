import json

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from jhu_robust.metrics import MetricSetup, ScoringSettings, score_systems
from jhu_robust.metrics.groups import domain_groups, length_groups, noise_groups
from jhu_robust.metrics.scoring import Evaluation
from jhu_robust.system.minimum_risk import ranked_by_metric
from tests.neural.text import GOOD, POOR, REFERENCES

SETTINGS = ScoringSettings()


@pytest.mark.parametrize(("name", "theirs"), [("chrf++", CHRF(word_order=2)), ("ter", TER())])
def test_the_score_and_the_signature_are_sacrebleus(name, theirs):
    poor = ["A.", *POOR[1:]]
    scores = score_systems(
        {"a": GOOD, "b": poor}, REFERENCES, SETTINGS, "a", extra_references=[GOOD], metrics=[name]
    )
    ours = scores["b"].metrics[name]
    assert ours.value == pytest.approx(theirs.corpus_score(poor, [REFERENCES, GOOD]).score)
    assert ours.signature == str(theirs.get_signature())
    assert ours.interval[0] < ours.value < ours.interval[1] and ours.p < 0.01


def test_ter_sees_the_words_of_japanese(kytea):
    reference, translation = ["猫が好きです。"], {"a": ["犬が好きです。"]}
    by_character = score_systems(translation, reference, ScoringSettings(tokenize="char"), metrics=["ter"])[
        "a"
    ]
    assert by_character.metrics["ter"].value == pytest.approx(100 / 7)
    assert by_character.metrics["ter"].signature.endswith("|seg:char")
    by_word = score_systems(translation, reference, SETTINGS, kytea=kytea, metrics=["ter"])["a"].metrics[
        "ter"
    ]
    assert by_word.value < 100 and by_word.signature.endswith(f"|seg:{kytea.name}")


def test_a_group_scores_as_its_segments_alone_also_where_a_reference_is_missing():
    references, domains = ["", *REFERENCES[1:]] * 2, ["news"] * 25 + ["social"] * 23
    systems = {"a": GOOD + POOR, "b": POOR + GOOD}
    rows = Evaluation(systems, MetricSetup(references, SETTINGS), ["bleu", "ter"]).to_json(
        "a", domain_groups(domains)
    )
    for domain, part, better in ("news", slice(25), "a"), ("social", slice(25, None), "b"):
        alone = score_systems(
            {n: own[part] for n, own in systems.items()}, references[part], SETTINGS, "a", metrics=["ter"]
        )
        found = rows["b"]["by"][domain]
        assert {key: found[key] for key in found if "bleu" in key or "ter" in key}.items() <= alone[
            "b"
        ].to_json().items()
        assert [n for n in systems if rows[n]["by"][domain]["among_best"] == ["bleu", "ter"]] == [better]
    assert rows["a"]["among_best"] == rows["b"]["among_best"] == ["bleu", "ter"]


def test_a_few_segments_show_no_best_system():
    setup = MetricSetup(REFERENCES, SETTINGS)
    (tiny,) = domain_groups(["speech"] * 2 + [""] * 22)
    scores = Evaluation({"a": GOOD, "b": POOR}, setup, ["chrf"]).scores("a", tiny)
    assert scores["b"].metrics["chrf"].p is None and scores["b"].among_best == ["chrf"]


def test_groups_by_length_and_by_noise():
    lengths = length_groups(["a " * 10, "a " * 11, "", "a " * 81], "en")
    assert [(g.name, g.segments) for g in lengths] == [
        ("1-10 words", [0, 2]),
        ("11-20 words", [1]),
        ("over 80 words", [3]),
    ]
    assert [group.name for group in length_groups(["猫" * 21], "ja")] == ["21-40 characters"]
    noise = noise_groups([[], *[["typo"]] * 19, ["typo", "slang"]])
    assert [(g.name, len(g.segments)) for g in noise] == [("no noise", 1), ("typo", 20), ("rarer kinds", 1)]


@pytest.mark.parametrize(
    ("name", "theirs", "sign"),
    [
        ("bleu", BLEU(tokenize="intl", effective_order=True), -1),
        ("ter", TER(), 1),
        ("chrf++", CHRF(word_order=2), -1),
    ],
)
def test_mbr_ranks_by_the_mean_sentence_score_against_the_pool(name, theirs, sign):
    pool = ["a dog", "the cat sat", "the cat sat", "the cat sat down"]
    ranked, blank = ranked_by_metric(name, MetricSetup((), SETTINGS), [("x", pool), ("y", ["", ""])])
    expected = {text: sign * sum(theirs.sentence_score(text, [r]).score for r in pool) / 4 for text in pool}
    assert dict(ranked) == pytest.approx(expected)
    assert [each.text for each in ranked] == sorted(expected, key=expected.get) and blank == [("", 0)]


def test_bleu_and_chrf_equal_the_official_ones_of_wmt23(cli, data):
    folder = data / "wmt23-mqm"
    outputs = [file for file in sorted(folder.glob("system-outputs/en-de/*")) if "refA" not in file.name]
    options = [
        "--ref",
        folder / "references/en-de.refA.txt",
        "--pair",
        "en-de",
        "--tokenize",
        "13a",
        "--json",
    ]
    rows = json.loads(cli("score", *outputs, *options).stdout)
    for name, title in ("bleu", "BLEU"), ("chrf", "chrF"):
        official = dict(
            map(str.split, (folder / f"metric-scores/en-de/{title}-refA.sys.score").read_text().splitlines())
        )
        expected = [float(official[file.name.removesuffix(".txt.gz")]) for file in outputs]
        found = [row[name] for row in rows]
        assert found[1:] == pytest.approx(expected[1:], abs=1e-9) and len(rows) == 12
        # The file of AIRC starts with a byte order mark, which the official chrF counts as a character.
        assert found[0] == pytest.approx(expected[0], abs=1e-4)
