import shlex

from jhu_robust import System, robustness_card
from jhu_robust.evaluation.measurement import Measurement
from jhu_robust.evaluation.noise_sensitivity import noise_sensitivity

PAIRS = [(f"the cat number {n} sleeps on the mat",) * 2 for n in range(8)]


def test_a_line_that_several_texts_have_is_translated_once(tmp_path):
    given = tmp_path / "given"
    with System(f"cmd:tee -a {shlex.quote(str(given))}", pair="fr-en", harden=False) as system:
        outputs = Measurement.of(system, None).translated({"a": ["un", "deux", "un"], "b": ["deux", "trois"]})
    assert outputs == {"a": ["un", "deux", "un"], "b": ["deux", "trois"]}
    assert given.read_text().split() == ["un", "deux", "trois"]


def test_the_card_and_the_noise_curve_agree_for_the_same_seed():
    def on_the_curve(seed):
        (curve,) = noise_sensitivity(Measurement.of(system, None, seed=seed), PAIRS, {"delete": [0.05]})[
            "kinds"
        ]
        return curve["bleu"][0]

    with System("cmd:cat", pair="fr-en", harden=False) as system:
        (card,) = robustness_card(system, PAIRS, seed=3)["systems"]
        on_the_card = {row["condition"]: row["bleu"] for row in card["conditions"]}
        assert on_the_curve(3) == on_the_card["delete 5%"] != on_the_curve(4)
