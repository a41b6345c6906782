"""Draws the people, things and places of one sentence at a time."""

from collections.abc import Sequence
from functools import cache

from jhu_robust.corpus.demo.adjectives import ADJECTIVES
from jhu_robust.corpus.demo.dice import Dice, zipf
from jhu_robust.corpus.demo.meaning import Determiner, Entity, Name, Place, Pronoun, Relation, Thing
from jhu_robust.corpus.demo.nouns import ANIMATE, MASS, NOUNS
from jhu_robust.corpus.demo.phrases import CITIES, MEN, WOMEN

KNOWN: tuple[Determiner, ...] = ("the", "the", "the", "this", "my", "your", "our")
NEW: tuple[Determiner, ...] = ("a", "a", "a", "a", "count", "count", "many")

_PRONOUNS = ("I", "I", "I", "you", "you", "he", "she", "we", "we", "they")
_NAMES = zipf(name for couple in zip(WOMEN, MEN, strict=True) for name in couple)
_CITIES = zipf(CITIES)
# Anyone can have a doctor, but "my tourist" is odd and "ma femme" is a wife.
_ACQUAINTANCES = ("friend", "teacher", "child", "doctor", "neighbour", "colleague", "lawyer", "student")


@cache
def _nouns(kind: str) -> tuple[str, ...]:
    return zipf(word for word, noun in NOUNS.items() if noun.kind == kind)


@cache
def adjectives_for(kind: str) -> tuple[str, ...]:
    return zipf(word for word, adjective in ADJECTIVES.items() if kind in adjective.kinds)


class EntitySampler:
    def __init__(self, dice: Dice) -> None:
        self.roll, self.pick = dice.roll, dice.pick
        self.mentioned: set[str] = set()

    def fresh(self, words: Sequence[str]) -> str:
        """A word that the sentence has not used yet, unless there are too few to choose from."""
        for _ in range(8):
            word = self.pick(words)
            if word not in self.mentioned:
                break
        self.mentioned.add(word)
        return word

    def pronoun(self, word: str) -> Pronoun | Name:
        """The pronoun, or a name if it would need a reflexive ("we saw me")."""
        if word in self.mentioned:
            return Name(self.fresh(_NAMES))
        self.mentioned.update(("I", "we") if word in ("I", "we") else (word,))
        return Pronoun(word)

    def someone(self, pronoun_share: float, determiners: Sequence[Determiner] = KNOWN) -> Entity:
        if self.roll() < pronoun_share:
            return self.pronoun(self.pick(_PRONOUNS))
        roll = self.roll()
        if roll < 0.25:
            return Name(self.fresh(_NAMES))
        if roll < 0.42:
            return Thing(self.fresh(_nouns("kin")), "my" if self.roll() < 0.7 else "your")
        return self.thing("person", determiners)

    def thing(self, kind: str, determiners: Sequence[Determiner], described: float = 0.42) -> Thing:
        word, determiner = self.fresh(_nouns(kind)), self.pick(determiners)
        if kind == "person" and determiner in ("my", "your", "our") and word not in _ACQUAINTANCES:
            determiner = "the"
        elif determiner == "the" and word in ("friend", "colleague"):
            determiner = "my"
        elif determiner == "our" and kind in ("food", "meal", "clothes"):
            determiner = "this"
        thing = Thing(word, determiner)
        if kind in MASS:
            thing.determiner = "a" if determiner == "count" else determiner
        elif determiner == "count":
            thing.plural, thing.count = True, 2 + int(8 * self.roll() ** 2)
        elif determiner == "many":
            thing.plural = True
        elif determiner == "this" or (determiner != "a" and kind in ANIMATE):
            # These are the definite plurals that Japanese marks.
            thing.plural = self.roll() < 0.3
        if self.roll() < (described / 2 if kind == "person" else described):
            thing.adjective = self.fresh(adjectives_for(kind))
        return thing

    def place(self, kinds: Sequence[str], relation: Relation) -> Place:
        kind = self.pick(kinds)
        if kind == "city":
            return Place(relation, Name(self.fresh(_CITIES)))
        return Place(relation, Thing(self.fresh(_nouns(kind))))

    def surroundings(self, kinds: Sequence[str]) -> Place:
        """Where something happens. What can be done outdoors can be done near a building."""
        if "outdoors" in kinds and self.roll() < 0.25:
            return self.place(("building", "shop", "eatery"), "beside" if self.roll() < 0.6 else "behind")
        return self.place(kinds, "at")
