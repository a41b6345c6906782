"""Whether a model can translate a pair, by what its files say and by what it writes."""

from collections.abc import Callable, Sequence
from pathlib import Path

from jhu_robust.corpus.declared_languages import same_language
from jhu_robust.corpus.language_id import IN_SEVERAL_SCRIPTS, WIDE_MARGIN, label_of, likeliest_rival
from jhu_robust.engines.pretrained.hub import read_config, read_settings
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, standard_language
from jhu_robust.text.markers import GAP
from jhu_robust.text.stages.retry import loops, units_of

_TEST_SENTENCES = {
    "en": (
        "My brother works in a small town near the sea.",
        "We could not find the key, so we waited outside.",
        "The government will publish its report next week.",
        "Would you like to have dinner with us tomorrow?",
        "The children are playing in the garden behind the school.",
        "It has been raining since the beginning of the month.",
    ),
    "fr": (
        "Mon frère travaille dans une petite ville près de la mer.",
        "Nous ne trouvions pas la clé, alors nous avons attendu dehors.",
        "Le gouvernement publiera son rapport la semaine prochaine.",
        "Voulez-vous dîner avec nous demain soir ?",
        "Les enfants jouent dans le jardin derrière l'école.",
        "Il pleut sans arrêt depuis le début du mois.",
    ),
    "de": (
        "Mein Bruder arbeitet in einer kleinen Stadt am Meer.",
        "Wir konnten den Schlüssel nicht finden und warteten draußen.",
        "Die Regierung wird ihren Bericht nächste Woche veröffentlichen.",
        "Möchten Sie morgen mit uns zu Abend essen?",
        "Die Kinder spielen im Garten hinter der Schule.",
        "Es regnet schon seit dem Anfang des Monats.",
    ),
}
_FEWEST_FAILURES = 5
_LONGEST_ANSWER = 150
"""In characters. A longer answer to a test sentence is no translation, and says nothing of a language."""
_LINES_JUDGED = 20


def require_direction(folder: Path, name: str, pair: Pair) -> None:
    """A Marian model has one pair. It may name a group of languages, such as `gem`, which says too little."""
    file = folder / "tokenizer_config.json"
    if read_config(folder).get("model_type") != "marian" or not file.is_file():
        return
    tokenizer = read_settings(file)
    own = [str(tokenizer.get(side) or "") for side in ("source_lang", "target_lang")]
    is_another = [
        len(theirs) == 2 and not same_language(theirs, ours) for theirs, ours in zip(own, pair, strict=True)
    ]
    if any(is_another) or (
        all(map(same_language, own, pair.reversed())) and not all(map(same_language, own, pair))
    ):
        raise InputError(f"{name} translates {'-'.join(own)}, not {pair}.")


def look_like_the_target(translations: Sequence[str], pair: Pair) -> bool:
    """Whether most of the first translations are in the target language, so that no test is needed."""
    target, source, judged = label_of(pair.target), label_of(pair.source), translations[:_LINES_JUDGED]
    found = [likeliest_rival(text, target, source)[0] for text in judged if units_of(text)]
    return 2 * found.count(target or "") > len(judged)


def require_target_language(name: str, pair: Pair, translate: Callable[[Sequence[str]], list[str]]) -> None:
    """Refuses a model that writes another language, or no letter, for nearly all of some plain sentences.

    Files do not tell this: t5-small and flan-t5 are configured alike, and only the second writes English.
    """
    if not (target := label_of(pair.target)):
        return
    own = _TEST_SENTENCES.get(standard_language(pair.source))

    def is_a_failure(answer: str) -> bool:
        if not (words := units_of(answer)):
            return GAP in answer
        if len(answer) > _LONGEST_ANSWER or loops(answer, words):
            return False
        written, margin = likeliest_rival(answer, target, None)
        if written == "en" and not own:
            return False  # The model was given English for want of its source language, and may just copy it.
        return margin > WIDE_MARGIN and (written in _TEST_SENTENCES or target not in IN_SEVERAL_SCRIPTS)

    sentences = own or _TEST_SENTENCES["en"]
    answers = zip(sentences, translate(sentences), strict=True)
    failures = [(sentence, answer) for sentence, answer in answers if is_a_failure(answer)]
    if len(failures) >= _FEWEST_FAILURES:
        sentence, answer = failures[0]
        wrote = f'"{answer.replace(GAP, "")}"' if units_of(answer) else "only characters that it lacks"
        raise InputError(
            f"{name} does not translate {pair}: {len(failures)} of {len(sentences)} test sentences did not "
            f'come out in {pair.target}. For "{sentence}" it wrote {wrote}. Choose another model. '
            "To use it all the same, as when you will train it further, set check_language=false."
        )
