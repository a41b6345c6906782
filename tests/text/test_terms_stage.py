"""The stage that makes a translator say a term, around translators whose answers the tests script."""

from dataclasses import replace

import pytest

from jhu_robust.corpus.documents.splitting import carrying
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.system import System
from jhu_robust.system.combination import Combination
from jhu_robust.system.staged import Staged
from jhu_robust.text.markers import GAP, PLACEHOLDER, TERM_END, TERM_MIDDLE, TERM_START
from jhu_robust.text.stages.rare_words import Lexicon
from jhu_robust.text.stages.stage import Change, Line, Piece, Stage, Translation
from jhu_robust.text.stages.term_means import Means
from jhu_robust.text.stages.terms import Terms
from jhu_robust.text.terms.finding import FoundTerm
from jhu_robust.text.terms.inline import INLINE_TERM, with_inline_terms, without_inline_terms
from jhu_robust.text.tokenizers import WithTerms, make_tokenizer
from tests.text.scripted import Scripted

STORAGE = {"storage": "Speicher"}


def replacing(**words):
    def answer(text):
        for old, new in words.items():
            text = text.replace(old, new)
        return text

    return answer


def translated(model, line, terms=STORAGE):
    ((best,),) = Staged(model, list(terms.items())).candidates([line], 1, None, None)
    return best.text


@pytest.mark.parametrize("own", ["Speicher", "Speichers", "Speicherplatz"])
def test_a_translation_that_has_the_term_is_left_alone(own):
    model = Scripted("en-de", replacing(storage=own))
    assert translated(model, "Free the storage.") == f"Free the {own}."
    assert model.given == ["Free the storage."]


def test_a_runner_up_that_has_the_term_is_taken_before_the_source_is_changed():
    model = Scripted("en-de", lambda _: ["Das Lager ist voll.", "Der Speicher ist voll."])
    assert translated(model, "The storage is full.") == "Der Speicher ist voll."
    assert set(model.given) == {"The storage is full."}


def test_a_model_that_copies_gets_the_term_in_the_source_and_may_inflect_it():
    model = Scripted("en-de", replacing(storage="Lagers", Speicher="Speichers"))
    assert translated(model, "The size of the storage.") == "The size of the Speichers."


@pytest.mark.parametrize("harden", [False, None, True])
def test_a_model_that_translates_the_term_again_gets_a_stand_in(harden):
    model = Scripted("en-de", replacing(storage="Lager", Speicher="Lager"), harden)
    assert translated(model, "All storage is full.") == "All Speicher is full."


def test_a_sentence_that_the_written_term_leaves_untranslated_is_not_taken():
    translate = replacing(The="Das", storage="Lager", **{"is full": "ist voll"})
    model = Scripted("en-de", lambda text: text if "Speicher" in text else translate(text))
    assert translated(model, "The storage is full.") == "Das Speicher ist voll."


def test_a_term_with_a_letter_that_the_model_cannot_write_is_recognised():
    model = Scripted("en-fr", lambda _: f"Il est na{GAP}f.")
    assert translated(model, "He is green.", {"green": "naïf"}) == "Il est naïf."
    assert len(model.given) == 1


def test_a_runner_up_that_has_lost_most_of_its_sentence_is_not_taken():
    def answer(text):
        whole = replacing(The="Das", storage="Lager", Speicher="Lager")(text)
        return [whole, "Der Speicher."]

    line = "The storage is completely full again today."
    assert translated(Scripted("en-de", answer), line) == "Das Speicher is completely full again today."


def test_each_occurrence_of_a_term_is_asked_for():
    model = Scripted(
        "en-de", lambda text: text.replace("The storage", "The Speicher").replace("storage", "Lager")
    )
    assert (
        translated(model, "The storage is slow, so buy storage.") == "The Speicher is slow, so buy Speicher."
    )


def test_terms_never_make_a_piece_too_long_for_the_model():
    model = Scripted("en-de").trained_with(True, is_tokenized=True, follows_terms=True, limit=30)
    assert translated(model, "The storage is full now.") == "The Speicher is full now."
    assert max(map(len, model.given)) <= 30


@pytest.mark.parametrize("harden", [None, True])
def test_a_word_to_keep_keeps_its_case(harden):
    model = Scripted("en-de", replacing(kubectl="Kubectl", iPhone="Iphone"), harden)
    line = "kubectl runs on the iPhone."
    assert translated(model, line, {"kubectl": "kubectl", "iPhone": "iPhone"}) == line


def test_a_shout_has_no_acronym_that_is_a_common_word():
    terms = {"IT": "EDV", "API": "Schnittstelle"}
    assert translated(Scripted("en-de"), "IT IS THE API", terms) == "IT IS THE Schnittstelle"


def test_markup_and_code_have_no_terms_also_in_a_combination_of_hardened_members(caplog):
    text = "Free storage with <code>rm storage</code>, see [this](docs/storage).\n```\nrm storage\n```"
    members = [Staged(Scripted("en-de", str, {"retry": False})), Scripted("en-de")]
    combination = Combination(replace(members[1].setup, members=members))
    for system in (members[1], combination):
        assert translated(system, text) == text.replace("Free storage", "Free Speicher")
    assert not caplog.messages


def test_the_models_score_chooses_between_two_senses_of_a_rare_word():
    def scored(pieces, size):
        return [[Translation(piece.text, 1.0 if "Ufer" in piece.text else 2.0)] for piece in pieces]

    line = Line("The bank is wet.", look_up=lambda _: [FoundTerm(4, 8, "bank", ("Bank", "Ufer"))])
    stage = Terms(Pair("en", "de"), [Means.WRITTEN, Means.HIDDEN], bool, str)
    assert stage.translate([Piece(line.text, line)], 1, scored) == [[Translation("The Ufer is wet.", 1.0)]]


def test_forcing_one_term_does_not_lose_another():
    def answer(text):
        lost = "Raum" if "storage" not in text else "Space"
        return replacing(storage="Lager", Speicher="Lager", Space=lost, space=lost)(text)

    terms = STORAGE | {"space": "Space"}
    assert translated(Scripted("en-de", answer), "A space has storage.", terms) == "A Space has Speicher."


def test_a_term_gets_a_capital_at_the_start_but_a_word_to_keep_does_not():
    model = Scripted("en-de", replacing(Share="Gib", Teilen="Gib", teilen="gib", kubectl="Würfel"))
    assert translated(model, "Share it.", {"share": "teilen"}) == "Teilen it."
    assert translated(model, "kubectl runs.", {"kubectl": "kubectl"}) == "kubectl runs."


@pytest.mark.parametrize("harden", [False, None])
def test_a_term_inside_a_link_or_code_is_not_asked_for(harden):
    line = "See https://example.org/storage and `storage` now."
    assert translated(Scripted("en-de", str, harden), line) == line


def test_hardening_does_not_correct_a_term_away():
    line = "i opened the goverment tab and it was realy slow"
    assert "government" in translated(Scripted("en-de", str, True), line)
    mended = translated(Scripted("en-de", str, True), line, {"goverment": "Behörde"})
    assert "Behörde" in mended and "really" in mended
    assert "Hima" in translated(Scripted("ja-en", str, True), "今日はヒマだ。", {"ヒマ": "Hima"})


def test_each_record_has_its_own_terms_which_outrank_the_list():
    lines = [carrying("The storage is full.", (("storage", "Ablage"),)), "The storage is full."]
    staged = Staged(Scripted("en-de", str, True), list(STORAGE.items()))
    assert [best.text for (best,) in staged.candidates(lines, 1, None, None)] == [
        "The Ablage is full.",
        "The Speicher is full.",
    ]


def test_a_model_that_follows_terms_gets_them_beside_the_source_word_even_if_that_is_rare():
    model = Scripted("en-de", lambda text: INLINE_TERM.sub(r"\2", text))
    model.trained_with(True, False, Lexicon({"the": 9, "is": 9, "full": 9}, 3), True, follows_terms=True)
    assert translated(model, "The storage is full.") == "The Speicher is full."
    assert model.given[0] == f"The {PLACEHOLDER} is full."
    assert model.given[-1] == f"The{TERM_START} storage{TERM_MIDDLE} Speicher{TERM_END} is full."


def test_a_term_that_is_still_missing_is_counted_in_a_warning(caplog):
    class Undoing(Stage):
        def change(self, piece):
            return Change([piece], replacing(Speicher="Lager"))

    staged = Staged(Scripted("en-de"), list(STORAGE.items()))
    staged.added = [Undoing(staged.pair)]
    list(staged.candidates(["The storage is full.", "Hello.", "More storage."], 1, None, None))
    assert caplog.messages == ["The translations lack 2 of the 2 terms, such as 'Speicher' for 'storage'."]


def test_python_takes_a_mapping_or_a_file_and_refuses_anything_else(tmp_path):
    (tmp_path / "terms.tsv").write_text("storage\tSpeicher\n")
    for terms in (STORAGE, [("storage", "Speicher")], tmp_path / "terms.tsv"):
        system = System("cmd:cat", pair="en-de", terms=terms)
        assert list(system.translate(["No storage left."])) == ["No Speicher left."]
    with pytest.raises(InputError, match="not a term with its translation"):
        System("cmd:cat", pair="en-de", terms=["storage"])


def test_an_inline_term_is_tokenised_in_its_own_language_and_can_be_taken_out():
    text = with_inline_terms("It's the child's toy.", [(9, 16, "l'enfant")], Pair("en", "fr"))
    tokens = WithTerms(make_tokenizer("moses", "en"), make_tokenizer("moses", "fr")).tokenize(text)
    term = make_tokenizer("moses", "fr").tokenize("l'enfant")
    assert f"{TERM_MIDDLE} {term} {TERM_END} toy ." in tokens and len(term.split()) == 2
    assert without_inline_terms(text) == "It's the child's toy."
