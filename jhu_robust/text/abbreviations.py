"""Words whose full stop may not end a sentence, beside those in Moses's lists, which has mostly titles."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LISTED_LANGUAGES = ("de", "en", "fr")
"""In any other language, every short word before a number is taken for an abbreviation."""

NEVER_END_A_SENTENCE = _words(
    "abs approx assn av avda ave avg bd blvd bros bzw ca cf chap dept dr dra eq esp evtl ggf govt inkl mgr "
    "mlle mme mr mrs ms mt nr pp pr prof resp sig sra st ste vgl viz vs zzgl вул ул"
)
MAY_END_A_SENTENCE = _words("al co corp env etc ex inc incl jr ltd max min mwst oz sept sr usw")
"""These end a sentence as often as not, so a capital after them starts the next."""

BEFORE_A_NUMBER = _words(
    "abb apr app apt art aufl aug avr col dec déc dép dez ed éd ext feb fév févr fig figs fri jan janv juil "
    "jul jun kap mon no nos nov num oct okt op para ref réf sec sect sep tab tel tél thu thurs "
    "tue tues vol vols"
)
"""These count before a number or another of them, and some before a word in lower case."""

SENTENCE_STARTERS = _words(
    "And But He It She That The Then There They This We You Elle Elles Il Ils Je Mais Nous Vous "
    "Aber Er Es Ich Wir"
)
"""After initials or an ordinal, these show that the sentence has ended."""
