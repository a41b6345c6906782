"""Draws meanings that are mostly sensible and that all four languages can express."""

from collections.abc import Sequence
from functools import cache

from jhu_robust.corpus.demo.dice import Dice, zipf
from jhu_robust.corpus.demo.lexicon import ADJECTIVES, ANIMATE, COLOURS, MASS, NOUNS, VERBS
from jhu_robust.corpus.demo.meaning import (
    Clause,
    Determiner,
    Entity,
    Link,
    Modal,
    Name,
    Place,
    Pronoun,
    Question,
    Relation,
    Sentence,
    Tense,
    Thing,
)
from jhu_robust.corpus.demo.phrases import (
    CITIES,
    FUTURE_TIMES,
    HABITS,
    MEN,
    PAST_TIMES,
    PRESENT_TIMES,
    REPORTS,
    WOMEN,
)

KNOWN: tuple[Determiner, ...] = ("the", "the", "the", "this", "my", "your", "our")
NEW: tuple[Determiner, ...] = ("a", "a", "a", "a", "count", "count", "many")

_PRONOUNS = ("I", "I", "I", "you", "you", "he", "she", "we", "we", "they")
_NAMES = zipf(name for couple in zip(WOMEN, MEN, strict=True) for name in couple)
_CITIES = zipf(CITIES)
# Anyone can have a doctor, but "my tourist" is odd and "ma femme" is a wife.
_ACQUAINTANCES = ("friend", "teacher", "child", "doctor", "neighbour", "colleague", "lawyer", "student")

_ROUTINES = ("eat", "go", "read", "drink", "work", "write", "watch", "play", "call", "run", "swim", "make")
_TENSES: tuple[Tense, ...] = ("past",) * 4 + ("present",) * 3 + ("future",) * 2 + ("progressive",)
_MODALS: tuple[Modal, ...] = ("can", "must", "want")
_TIMES = {
    "past": zipf(PAST_TIMES) + ("yesterday",) * 150,
    "future": zipf(FUTURE_TIMES) + ("tomorrow",) * 150,
    "present": tuple(PRESENT_TIMES),
}
_HABITS, _REPORTS = zipf(HABITS), zipf(REPORTS)
_DESCRIBED = ("animal", "meal", "publication", "writing", "clothes", "gadget", "vehicle", "show", "person")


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


def _verbs(*aspects: str) -> tuple[str, ...]:
    return zipf(word for word, verb in VERBS.items() if verb.traits[0] in aspects)


@cache
def _verbs_that_identify(kind: str) -> tuple[str, ...]:
    """For "the X that someone ...", which must leave X there to be talked about."""
    verbs = ("buy", "like", "make", "write", "find", "order", "choose", "repair", "translate", "open", "see")
    return tuple(word for word in verbs if kind in VERBS[word].objects)


_ACTIONS, _EVENTS, _STATES = _verbs("activity", "event"), _verbs("event"), _verbs("state")
_VERBS_BY_TENSE = {
    "past": _verbs("activity", "event", "accident"),
    "progressive": _verbs("activity"),
    "present": _ACTIONS,
    "future": _ACTIONS,
}


class SentenceSampler:
    def __init__(self, dice: Dice) -> None:
        self.roll, self.pick = dice.roll, dice.pick
        self.entities = EntitySampler(dice)

    def draw(self) -> Sentence:
        self.entities.mentioned.clear()
        roll = self.roll()
        if roll < 0.17:
            return self._question()
        if roll < 0.47:
            return self._linked()
        main = self._description() if self.roll() < 0.12 else self._action(self.pick(_TENSES), detail=0.6)
        if roll < 0.59:
            self._add_relative(main, 0.2, time_first=False)
            return Sentence(main, report=self.pick(_REPORTS))
        time_first = main.time is not None and self.roll() < 0.4
        self._add_relative(main, 0.65, time_first)
        return Sentence(main, time_first=time_first)

    def _question(self) -> Sentence:
        asked = self.entities.pronoun("you") if self.roll() < 0.45 else self.entities.someone(0)
        clause = self._action(self.pick(_TENSES), detail=0.6, subject=asked)
        question: Question = "why" if clause.negated or self.roll() < 0.2 else "whether"
        if question == "whether" and self.roll() < 0.45 and clause.tense in ("past", "future"):
            if clause.place and clause.place.relation == "at" and "located" not in VERBS[clause.verb].traits:
                question, clause.place = "where", None
            else:
                question, clause.time = "when", None
        return Sentence(clause, question)

    def _linked(self) -> Sentence:
        roll = self.roll()
        if roll < 0.25:
            main = self._action("future", detail=0.2)
            condition = self._clause(self.pick(_EVENTS), "present", self._other_subject(main))
            return Sentence(main, link=Link("if", self._complete(condition, 0.1)))
        if roll < 0.4:
            main = self._action("past", detail=0.2, negated=False)
            main.time = None
            occasion = self._clause(self.pick(_EVENTS), "past", self._other_subject(main))
            return Sentence(main, link=Link("when", self._complete(occasion, 0.1)))
        tense = self.pick(_TENSES)
        if roll < 0.7:
            subject = self.entities.someone(1)
            main = self._action(tense, 0.4, subject, negated=True)
            link = Link("because", self._mood(subject, "past" if tense == "past" else "present"))
        else:
            main = self._action(tense, detail=0.2, negated=False)
            link = Link("but", self._action(tense, 0.1, self._other_subject(main), negated=True))
            link.clause.time = None
        return Sentence(main, link=link, time_first=main.time is not None and self.roll() < 0.3)

    def _other_subject(self, main: Clause) -> Entity:
        if isinstance(main.subject, Pronoun) and self.roll() < 0.5:
            return main.subject
        return self.entities.someone(0.4)

    def _mood(self, subject: Entity, tense: Tense) -> Clause:
        mood = self.pick(adjectives_for("mood"))
        # Japanese has no "very sick" on the pattern of the other moods.
        return Clause(subject, "be", tense=tense, quality=mood, intense=mood != "sick" and self.roll() < 0.3)

    def _description(self) -> Clause:
        kind = self.pick(_DESCRIBED)
        subject = self.entities.thing(kind, KNOWN, described=0.15)
        clause = Clause(subject, "be", tense="past" if self.roll() < 0.3 else "present")
        clause.negated = self.roll() < 0.2
        if kind != "show" and self.roll() < 0.3:
            clause.place = self.entities.surroundings(("outdoors",) if kind == "vehicle" else ("room",))
        else:
            clause.quality = self.entities.fresh(adjectives_for(kind))
            clause.intense = clause.quality not in (*COLOURS, "new") and self.roll() < 0.4
        return clause

    def _clause(self, verb: str, tense: Tense, subject: Entity | None = None) -> Clause:
        self.entities.mentioned.add(verb)
        return Clause(subject or self.entities.someone(0.45), verb, tense=tense)

    def _action(
        self, tense: Tense, detail: float, subject: Entity | None = None, negated: bool | None = None
    ) -> Clause:
        """`detail` is the chance of each optional phrase."""
        negated = self.roll() < 0.17 if negated is None else negated
        verbs, modal, time = _VERBS_BY_TENSE[tense], None, None
        if tense == "present":
            roll = self.roll()
            if roll < 0.22:
                verbs = _STATES
            elif roll < 0.45 and not negated:
                verbs, time = _ROUTINES, self.pick(_HABITS)
            else:
                # Negated, "must" forbids in French and excuses in German.
                modal = self.pick(("can", "want") if negated else _MODALS)
        # Only its time tells a Japanese future from a present.
        if tense == "future" or ((modal or tense == "past") and self.roll() < detail):
            time = self.pick(_TIMES[tense])
        verb = self.entities.fresh(verbs)
        is_simple = tense in ("past", "progressive") and detail > 0.5
        if subject is None and is_simple and "animal" in VERBS[verb].traits and self.roll() < 0.4:
            subject = self.entities.thing("animal", KNOWN)
        clause = self._clause(verb, tense, subject)
        clause.negated, clause.modal, clause.time = negated, modal, time
        return self._complete(clause, detail)

    def _complete(self, clause: Clause, detail: float) -> Clause:
        verb, entities = VERBS[clause.verb], self.entities
        if verb.objects:
            kind, determiners = self.pick(verb.objects), self._object_determiners(clause)
            if kind == "person":
                clause.object = entities.someone(0.25, determiners if clause.tense == "past" else KNOWN)
            else:
                clause.object = entities.thing(kind, determiners)
        if "recipient" in verb.traits:
            clause.recipient = entities.someone(0.35)
        # With an object, negation would fall on the optional phrase in German.
        chance = min(0.9, detail + 0.4) if not verb.objects else 0 if clause.negated else detail
        if "goal" in verb.traits or "located" in verb.traits:
            clause.place = entities.place(verb.places, "to" if "goal" in verb.traits else "at")
        elif verb.places and self.roll() < chance:
            clause.place = entities.surroundings(verb.places)
        if "companion" in verb.traits and self.roll() < chance * 0.6:
            clause.companion = entities.someone(0.2)
        return clause

    def _object_determiners(self, clause: Clause) -> tuple[Determiner, ...]:
        traits = VERBS[clause.verb].traits
        if "known" in traits:
            return KNOWN
        new: tuple[Determiner, ...] = ("a",) if clause.negated else NEW
        if "new" in traits or clause.time in HABITS or self.roll() < 0.5:
            return new
        return ("the", "the", "this") if clause.verb in ("buy", "choose") else KNOWN

    def _add_relative(self, main: Clause, chance: float, time_first: bool) -> None:
        if self.roll() >= chance:
            return
        # A phrase after the object's relative clause would be read as part of it.
        is_last = not main.recipient and (time_first or not main.time)
        if is_last and isinstance(main.object, Thing) and main.object.determiner in ("the", "this"):
            head = main.object
            main.place = main.companion = None
        elif isinstance(main.subject, Thing) and main.subject.determiner in ("the", "this"):
            head = main.subject
        else:
            return
        kind = NOUNS[head.word].kind
        if kind == "person":
            tense: Tense = "past" if main.tense in ("past", "progressive") else "progressive"
            relative = Clause(None, self.entities.fresh(_VERBS_BY_TENSE[tense]), tense=tense)
            self._complete(relative, 0.15)
        elif verbs := [verb for verb in _verbs_that_identify(kind) if verb != main.verb]:
            verb = self.pick(verbs)
            relative = self._clause(verb, "present" if verb == "like" else "past")
            head.plural = head.plural and kind == "animal"
        else:
            return
        head.determiner, head.relative = "the", relative
