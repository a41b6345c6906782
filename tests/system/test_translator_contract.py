"""What every translator must do. A new implementation adds itself to `IMPLEMENTATIONS`."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.system import Loss, System, Translation
from jhu_robust.system.description import Description
from tests.chat.mock_server import serving
from tests.engines.stock import installed
from tests.pretrained.models import build
from tests.release import stored

PIECES = ["Le chat dort.", "Marie aime le jardin.", "Où est Paul ?", "Le chat dort.", "<s> ☃ @@"]
IMPLEMENTATIONS = [
    "general",
    "general on sockeye",
    "marked",
    "ensemble",
    "mbr",
    "rescored",
    pytest.param("pretrained", marks=pytest.mark.xdist_group("pretrained")),
    "command",
    "server",
    "hardened",
    pytest.param("glossary", marks=pytest.mark.xdist_group("extending")),
    pytest.param("mxnet", marks=[pytest.mark.mxnet, pytest.mark.xdist_group("translator on mxnet")]),
]


@pytest.fixture(scope="module", params=IMPLEMENTATIONS)
def system(request, released_systems, tmp_path_factory):
    name, _, backend = request.param.partition(" on ")
    folder, options = released_systems / name, {}
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        if name == "mxnet":
            installed(name)
            folder = stored.unpack(stored.RELEASES[0], name, tmp_path_factory.mktemp(name)) / "general"
        elif name == "pretrained":
            patch.setenv("JHU_ROBUST_HOME", str(tmp_path_factory.mktemp("home")))
            folder = build("nllb", tmp_path_factory.mktemp(name))
            options = {"pair": "fr-en", "settings": {"beam": 1}}
        elif name == "command":
            write_lines(script := tmp_path_factory.mktemp(name) / "mt.sed", ["s/chat/cat/"])
            folder, options = f"cmd:sed -f {script}", {"pair": "fr-en"}
        elif name == "server":
            url = stack.enter_context(serving()).url
            folder, options = f"api:{url}", {"pair": "fr-en", "settings": {"model": "m"}}
        elif name == "hardened":
            folder, options = released_systems / "general", {"harden": True}
        elif name == "glossary":
            patch.syspath_prepend(request.getfixturevalue("example_package"))
            write_lines((folder := tmp_path_factory.mktemp(name)) / "words", ["chat\tcat"])
            decoding, words = DecodingSettings(), {"file": "words"}
            Description(name=name, decoding=decoding, kind=name, pair="fr-en", options=words).write(folder)
        with System(folder, backend or None, threads=1, **options) as opened:
            yield opened


def best(translator, pieces):
    return [ranked[0].text for ranked in translator.candidates(iter(pieces), 1, None, None)]


def test_it_says_what_it_is(system):
    translator = system.translator
    assert translator.pair == Pair("fr", "en")
    assert translator.abilities <= {"score", "rescore", "backends", "context", "instructions", "sample"}
    assert system.versions() and all(isinstance(version, str) for version in system.versions().values())
    assert 0 < translator.length(PIECES[0]) <= translator.limit
    assert translator.length(PIECES[0]) < translator.length(" ".join(PIECES[:2]))
    assert translator.tokens(PIECES[0])


@pytest.mark.parametrize("size", [1, 3])
def test_each_piece_gets_up_to_size_candidates_best_first(system, size):
    answers = list(system.translator.candidates(iter(PIECES), size, None, None))
    assert len(answers) == len(PIECES)
    for ranked in answers:
        assert 1 <= len(ranked) <= size
        assert all(isinstance(each, Translation) and "\n" not in each.text for each in ranked)
        assert all(math.isfinite(each.score) for each in ranked)
        assert [each.score for each in ranked] == sorted(each.score for each in ranked)


def test_an_answer_depends_neither_on_its_neighbours_nor_on_earlier_calls(system):
    together = best(system.translator, PIECES)
    assert len(set(together)) > 1 and together[0] == together[3]
    assert best(system.translator, PIECES[::-1]) == together[::-1]
    alone = [best(system.translator, [piece])[0] for piece in PIECES]
    # Sockeye 1.18 lets a runaway output go one token further in a batch that has a longer sentence.
    start = slice(15 if system.description.engine == "mxnet" else None)
    assert [text[start] for text in alone] == [text[start] for text in together]
    assert best(system.translator, []) == []


def test_it_gives_losses_exactly_if_it_says_so(system):
    translator, pairs = system.translator, [(PIECES[0], "The cat sleeps."), (PIECES[0], ""), ("", "The cat.")]
    if not translator.abilities & {"score", "rescore"}:
        with pytest.raises(InputError, match="gives no probabilities"):
            list(translator.losses(iter(pairs), None))
        return
    loss, *empty = translator.losses(iter(pairs), None)
    assert isinstance(loss, Loss) and loss.per_token > 0 and loss.tokens > 1
    assert empty == [None, None]


def test_it_works_again_after_it_was_closed(system):
    before = best(system.translator, PIECES)
    system.translator.close()
    system.translator.close()
    system.translator.load(None)
    assert best(system.translator, PIECES) == before


def test_a_system_on_it_gives_a_line_for_each_line_to_each_thread(system):
    lines = [*PIECES, "", " ".join(PIECES[:2] * 8)]
    alone = list(system.translate(lines))
    assert [bool(line) for line in alone] == [bool(line) for line in lines]
    with ThreadPoolExecutor(4) as pool:
        tails = pool.map(lambda start: list(system.translate(lines[start:])), range(4))
        assert list(tails) == [alone[start:] for start in range(4)]
