"""What a sentence says, in no particular language. Words are named by their English form."""

from dataclasses import dataclass
from typing import Literal

Determiner = Literal["the", "a", "this", "my", "your", "our", "many", "count"]
Tense = Literal["present", "progressive", "past", "future"]
Modal = Literal["can", "must", "want"]
Relation = Literal["at", "to", "beside", "behind"]
Question = Literal["whether", "why", "when", "where"]
Conjunction = Literal["because", "but", "if", "when"]


@dataclass(slots=True)
class Pronoun:
    word: str


@dataclass(slots=True)
class Name:
    word: str


@dataclass(slots=True)
class Thing:
    """A noun phrase. It is its relative clause's subject if that is missing, and otherwise its object."""

    word: str
    determiner: Determiner = "the"
    plural: bool = False
    count: int = 0
    adjective: str | None = None
    relative: "Clause | None" = None

    @property
    def indefinite(self) -> bool:
        return self.determiner in ("a", "many", "count")


Entity = Pronoun | Name | Thing


@dataclass(slots=True)
class Place:
    relation: Relation
    landmark: Name | Thing


@dataclass(slots=True)
class Clause:
    subject: Entity | None
    verb: str
    object: Entity | None = None
    tense: Tense = "present"
    negated: bool = False
    modal: Modal | None = None
    quality: str | None = None
    intense: bool = False
    recipient: Entity | None = None
    companion: Entity | None = None
    place: Place | None = None
    time: str | None = None


@dataclass(slots=True)
class Link:
    conjunction: Conjunction
    clause: Clause

    @property
    def leads(self) -> bool:
        """Whether the clause comes before the main one in the European languages."""
        return self.conjunction in ("if", "when")


@dataclass(slots=True)
class Sentence:
    """A main clause with at most one of a question, a linked clause and a report such as "I think that"."""

    main: Clause
    question: Question | None = None
    link: Link | None = None
    report: str | None = None
    time_first: bool = False


_PRONOUN_PERSONS = {"I": 0, "you": 1, "he": 2, "she": 2, "we": 3, "they": 5}


def person(entity: Entity) -> int:
    """The row of a conjugation table: 0 to 2 in the singular, 3 to 5 in the plural."""
    if isinstance(entity, Pronoun):
        return _PRONOUN_PERSONS[entity.word]
    return 5 if isinstance(entity, Thing) and entity.plural else 2
