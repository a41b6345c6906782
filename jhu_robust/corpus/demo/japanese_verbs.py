"""Japanese conjugation. A predicate's class shows in its ending: い, だ, or else it is a verb."""

from functools import cache
from typing import NamedTuple

# Last kana: the endings of the negative, polite and potential stems, and of the past.
_GODAN = {
    "う": ("わ", "い", "え", "った"),
    "く": ("か", "き", "け", "いた"),
    "ぐ": ("が", "ぎ", "げ", "いだ"),
    "す": ("さ", "し", "せ", "した"),
    "つ": ("た", "ち", "て", "った"),
    "ぶ": ("ば", "び", "べ", "んだ"),
    "む": ("ま", "み", "め", "んだ"),
    "る": ("ら", "り", "れ", "った"),
}
_BEFORE_ICHIDAN_RU = "いきえけげせてべめれ見寝来"
# Present, past, negative present, negative past.
_POLITE_VERB = ("ます", "ました", "ません", "ませんでした")
_POLITE_COPULA = ("です", "でした", "ではありません", "ではありませんでした")
_COPULA = ("だ", "だった", "ではない", "ではなかった")
_ADJECTIVE = ("い", "かった", "くない", "くなかった")


class Stems(NamedTuple):
    negative: str
    polite: str
    potential: str
    past: str

    @property
    def progressive(self) -> str:
        return self.past[:-1] + ("でいる" if self.past.endswith("だ") else "ている")


@cache
def stems(verb: str) -> Stems:
    if verb.endswith("する"):
        noun = verb.removesuffix("する")
        return Stems(noun + "し", noun + "し", noun + "できる", noun + "した")
    root = verb[:-1]
    if verb.endswith("る") and root[-1] in _BEFORE_ICHIDAN_RU:
        return Stems(root, root, root + "られる", root + "た")
    negative, polite, potential, past = (root + ending for ending in _GODAN[verb[-1]])
    return Stems(
        "" if verb == "ある" else negative, polite, potential + "る", "行った" if verb == "行く" else past
    )


@cache
def conjugate(predicate: str, past: bool, negated: bool, polite: bool) -> str:
    column = 2 * negated + past
    if predicate.endswith("だ"):
        return predicate[:-1] + (_POLITE_COPULA if polite else _COPULA)[column]
    if predicate.endswith("い"):
        return predicate[:-1] + _ADJECTIVE[column] + ("です" if polite else "")
    forms = stems(predicate)
    if polite:
        return forms.polite + _POLITE_VERB[column]
    return (predicate, forms.past, forms.negative + "ない", forms.negative + "なかった")[column]


def before_no(form: str) -> str:
    """A plain form as it stands before の or a noun, where the present copula is な."""
    return form[:-1] + "な" if form.endswith("だ") and not form.endswith(("んだ", "泳いだ")) else form
