"""A pretrained model that clearly never writes the target language is stopped."""

import pytest

from jhu_robust.engines.pretrained.direction import look_like_the_target, require_target_language
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.system import System
from jhu_robust.text.markers import GAP

GERMAN = "Meine Schwester wohnt seit zwei Jahren in einer großen Stadt."
ENGLISH = "My sister has been living in a large city for two years."


def judge(pair, answers):
    require_target_language("the model", Pair.parse(pair), lambda _: answers)


def test_t5_small_is_refused_for_japanese_unless_the_check_is_off():
    with System("hf:google-t5/t5-small", pair="en-ja", settings={"beam": 1}) as system:
        with pytest.raises(InputError, match=r"does not translate en-ja.*Mein Bruder"):
            list(system.translate(["Thank you."]))
        with pytest.raises(InputError, match="does not translate en-ja"):
            list(system.score([("Thank you.", "ありがとう。")]))
    settings = {"beam": 1, "check_language": False}
    with System("hf:google-t5/t5-small", pair="en-ja", settings=settings) as system:
        assert "Haus" in next(system.translate(["The house is big."]))


@pytest.mark.parametrize(
    ("pair", "answers"),
    [
        ("en-es", [GERMAN] * 6),
        ("de-en", [GERMAN] * 5 + [ENGLISH]),
        ("ko-zh", [GERMAN] * 6),
        ("en-sr", [ENGLISH] * 6),
        ("en-ja", [GAP] * 6),
    ],
)
def test_answers_in_another_language_are_refused(pair, answers):
    assert not look_like_the_target(answers, Pair.parse(pair))
    with pytest.raises(InputError, match=f"does not translate {pair}"):
        judge(pair, answers)


@pytest.mark.parametrize(
    ("pair", "answers"),
    [
        ("de-en", [GERMAN] * 4 + [ENGLISH] * 2),
        ("ko-de", [ENGLISH] * 6),
        ("en-sr_Latn", ["Moja sestra već dve godine živi u velikom gradu."] * 6),
        ("en-nb", ["Søsteren min har bodd i en stor by i to år."] * 6),
        ("en-zh_TW", ["我姐姐在一個大城市住了兩年。"] * 6),
        ("en-gsw", [GERMAN] * 6),
    ],
)
def test_a_model_has_the_benefit_of_any_doubt(pair, answers):
    assert judge(pair, answers) is None


def test_a_command_is_never_stopped():
    assert list(System("cmd:cat", pair="de-ja").translate([GERMAN] * 6)) == [GERMAN] * 6
