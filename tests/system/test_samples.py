"""Choosing among samples, and among candidates that were made elsewhere."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from jhu_robust.engines.settings import Sampling
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.system import System, combination
from jhu_robust.system.description import CombinationSettings, Description
from jhu_robust.system.minimum_risk import minimum_bayes_risk
from jhu_robust.system.outputs import SETS, ReadOutputs
from tests.text.scripted import Scripted

LINES = ["Le chat dort.", "Marie aime le jardin.", "Où est Paul ?"]
LISTS = [["Yes.", "Yes, quite.", "Yes, quite."], ["", "No | never.", "No."]]
FLAT = [text for texts in LISTS for text in texts]
MOSES = [f"{n} ||| {text} ||| F0= -1.5 ||| -0.5" for n, texts in enumerate(LISTS) for text in texts]


def test_a_stored_combination_chooses_among_the_samples_of_its_member(released_systems, tmp_path):
    shutil.copytree(released_systems / "general", tmp_path / "members/1")
    settings = CombinationSettings(sample=Sampling(temperature=1.5, seed=2))
    decoding = Description.read(tmp_path / "members/1").decoding
    Description(name="chosen", decoding=decoding, combination=settings, members=1).write(tmp_path)
    with System(tmp_path, threads=2, harden=False) as system:
        (member,) = system.translator.members
        pools = [[each.text for each in own] for own in member.candidates(LINES, 32, 1000, None)]
        assert [len(pool) for pool in pools] == [32] * 3 and all(len(set(pool)) > 1 for pool in pools)
        chosen = list(system.translate(LINES))
        assert chosen == [minimum_bayes_risk(pool)[0].text for pool in pools]
        searched = [best.text for (best,) in member.candidates(LINES, 1, None, None)]
    with System(released_systems / "general", "sockeye", harden=False) as system:
        assert searched == list(system.translate(LINES))
    options = {"samples": 32, "settings": {"temperature": "1.5", "seed": "2"}}
    with System(released_systems / "general", threads=1, harden=False, **options) as system:
        assert list(system.translate(LINES[::-1])) == chosen[::-1]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("general", {"int8": True}, "CTranslate2 has no epsilon sampling"),
        ("general", {"backend": "ctranslate2"}, "CTranslate2 has no epsilon sampling"),
        ("general", {"samples": 1}, "between 2 and 1,024"),
        ("general", {"settings": {"epsilon": "2"}}, "with this epsilon: .*less than 1"),
        ("mbr", {}, "is a combination, which cannot draw samples"),
    ],
)
def test_samples_that_cannot_be_drawn_are_refused(released_systems, name, options, message):
    with pytest.raises(InputError, match=message):
        System(released_systems / name, **{"samples": 8} | options)


def test_a_long_input_is_sampled_and_chosen_in_parts(monkeypatch):
    monkeypatch.setattr(combination, "_TRANSLATIONS_AT_ONCE", 6)
    member = Scripted("fr-en", lambda piece: ["odd", piece, piece, "unasked"])
    description = member.setup.description.model_copy(
        update={"combination": CombinationSettings(candidates=3)}
    )
    whole = combination.Combination(replace(member.setup, description=description, members=[member]))
    answers = whole.candidates(list("abcde"), 1, None, None)
    assert (next(answers)[0].text, member.given) == ("a", ["a", "b"])
    assert [best.text for (best,) in answers] == list("bcde")


def made_elsewhere(folder, name, lines, candidates=None):
    write_lines(folder / name, lines)
    write_lines(folder / "sources", ["Oui.", "Non."])
    (output := folder / "system" / SETS / "test").mkdir(parents=True)
    files = SimpleNamespace(path=folder / "sources"), SimpleNamespace(path=folder / name)
    step = ReadOutputs("read", Pair("fr", "en"), "theirs", "test", *files, name, None, candidates)
    step.run(SimpleNamespace(output=output))
    Description(name="theirs", decoding={}, kind="outputs", pair="fr-en").write(folder / "system")
    return System(folder / "system")


@pytest.mark.parametrize(
    ("name", "lines", "candidates"),
    [
        ("samples.en", FLAT, 3),
        ("samples.en", [*FLAT, ""], 3),
        ("nbest.txt", MOSES, None),
        ("nbest.jsonl", [json.dumps([{"text": text, "score": 1} for text in own]) for own in LISTS], None),
        ("nbest.en", [*map(json.dumps, LISTS), ""], None),
        ("nbest.json", [json.dumps({"translation": own[0], "translations": own}) for own in LISTS], None),
    ],
)
def test_a_file_may_hold_several_candidates_for_each_source(tmp_path, name, lines, candidates):
    system = made_elsewhere(tmp_path, name, lines, candidates)
    assert [[each.text for each in own] for own in system.nbest(["Oui.", "Non."], 5)] == LISTS
    assert list(system.translate(["Oui."])) == ["Yes."]


@pytest.mark.parametrize(
    ("lines", "candidates", "message"),
    [
        (FLAT, None, "If 3 in a row .* `candidates: 3`"),
        (FLAT, 2, "If 3 in a row"),
        (FLAT[:-1], 3, "has 5 segments, which is not 3 for each of the 2"),
        (MOSES[3:], None, "line 1: sentence 0 should come next, not 1"),
        (MOSES[:3], None, "line 2 has no counterpart"),
        ([*MOSES[:3], "No."], None, "line 4: this is no entry of an n-best list"),
    ],
)
def test_candidates_that_may_be_shifted_are_refused(tmp_path, lines, candidates, message):
    with pytest.raises(InputError, match=message):
        made_elsewhere(tmp_path, "samples.en", lines, candidates)
