"""German sentences."""

from functools import cache
from typing import NamedTuple

from jhu_robust.corpus.demo.lexicon import MASS, VERBS, Realiser
from jhu_robust.corpus.demo.meaning import Clause, Entity, Name, Place, Pronoun, Sentence, Thing, person
from jhu_robust.corpus.demo.phrases import NAMES, REPORTS, TIMES
from jhu_robust.corpus.demo.table import rows

TAKE_SEIN = ("gehen", "kommen", "an+kommen", "laufen", "schwimmen", "um+ziehen")
TAKE_DATIVE = ("helfen", "danken")
PREPOSITIONS = {"warten": "auf"}
# "Sich etwas ansehen" is how one watches a film.
REFLEXIVE = ("an+sehen",)
PRETERITE_OF_SEIN = ("war", "warst", "war", "waren", "wart", "waren")

# A plus sign follows a separable prefix.
# Infinitive | past participle | present singular, unless it is regular
_IRREGULAR = """
sein | gewesen | bin bist ist
haben | gehabt | habe hast hat
werden | geworden | werde wirst wird
können | gekonnt | kann kannst kann
müssen | gemusst | muss musst muss
wollen | gewollt | will willst will
mögen | gemocht | mag magst mag
essen | gegessen | esse isst isst
lesen | gelesen | lese liest liest
sehen | gesehen | sehe siehst sieht
helfen | geholfen | helfe hilfst hilft
schlafen | geschlafen | schlafe schläfst schläft
treffen | getroffen | treffe triffst trifft
waschen | gewaschen | wasche wäschst wäscht
laden | geladen | lade lädst lädt
laufen | gelaufen | laufe läufst läuft
tragen | getragen | trage trägst trägt
stehlen | gestohlen | stehle stiehlst stiehlt
gehen | gegangen |
trinken | getrunken |
schreiben | geschrieben |
finden | gefunden |
kommen | gekommen |
verlieren | verloren |
rufen | gerufen |
leihen | geliehen |
schließen | geschlossen |
singen | gesungen |
ziehen | gezogen |
schwimmen | geschwommen |
"""
_IRREGULAR_FORMS = {infinitive: forms for infinitive, *forms in rows(_IRREGULAR)}

_NOMINATIVE, _ACCUSATIVE, _DATIVE = range(3)
_PRONOUNS = {
    "I": ("ich", "mich", "mir"),
    "you": ("du", "dich", "dir"),
    "he": ("er", "ihn", "ihm"),
    "she": ("sie", "sie", "ihr"),
    "we": ("wir", "uns", "uns"),
    "they": ("sie", "sie", "ihnen"),
}
_DATIVE_REFLEXIVES = ("mir", "dir", "sich", "uns", "euch", "sich")
# By gender, with p for the plural, and then by case.
_ARTICLES = {
    "m": ("der", "den", "dem"),
    "f": ("die", "die", "der"),
    "n": ("das", "das", "dem"),
    "p": ("die", "die", "den"),
}
_STRONG = {"m": ("er", "en", "em"), "f": ("e", "e", "er"), "n": ("es", "es", "em"), "p": ("e", "e", "en")}
_WEAK = {"m": ("e", "en", "en"), "f": ("e", "e", "en"), "n": ("e", "e", "en"), "p": ("en", "en", "en")}
_AFTER_EIN = {"m": ("", "en", "em"), "f": ("e", "e", "er"), "n": ("", "", "em"), "p": ("e", "e", "en")}
_EIN_WORDS = {"a": "ein", "my": "mein", "your": "dein", "our": "unser"}
_WEAK_NOUNS = ("Student", "Nachbar", "Junge", "Polizist", "Kollege", "Tourist", "Bulle")
_NUMBERS = dict(enumerate(("zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun"), start=2))
_CONTRACTIONS = {"in dem": "im", "in das": "ins", "an dem": "am", "zu dem": "zum", "zu der": "zur"}
_MODALS = {"can": "können", "must": "müssen", "want": "wollen"}
_RELATIONS = {"beside": "neben", "behind": "hinter"}
_CONJUNCTIONS = {"because": "weil", "if": "wenn", "when": "als"}
_QUESTIONS = {"whether": "", "why": "warum", "when": "wann", "where": "wo"}


class Conjugation(NamedTuple):
    prefix: str
    infinitive: str
    participle: str
    present: list[str]


@cache
def conjugate(entry: str) -> Conjugation:
    prefix, _, infinitive = entry.rpartition("+")
    stem = infinitive.removesuffix("en")
    linked = stem + "e" if stem.endswith(("t", "d", "ffn", "chn")) else stem
    second = linked + ("t" if linked.endswith(("s", "ß", "z")) else "st")
    # Only a verb that is stressed on its first syllable takes ge-.
    ge = "" if infinitive.startswith(("be", "ver", "über")) or infinitive.endswith("ieren") else "ge"
    participle, irregular = _IRREGULAR_FORMS.get(infinitive, (f"{ge}{linked}t", ""))
    singular = irregular.split() or [stem + "e", second, linked + "t"]
    plural = ["sind", "seid", "sind"] if infinitive == "sein" else [infinitive, linked + "t", infinitive]
    return Conjugation(prefix, prefix + infinitive, prefix + participle, singular + plural)


class _Fields(NamedTuple):
    """The parts of a clause, which each type of clause arranges in its own way."""

    subject: str
    finite: str
    middle: str
    prefix: str
    nonfinite: str

    def verb_second(self, opening: str | None = None) -> str:
        start = (self.subject, self.finite) if opening is None else (opening, self.finite, self.subject)
        return " ".join(filter(None, (*start, self.middle, self.prefix, self.nonfinite)))

    def verb_final(self) -> str:
        return " ".join(filter(None, (self.subject, self.middle, self.nonfinite, self.prefix + self.finite)))


class German(Realiser):
    def realise(self, sentence: Sentence) -> str:
        # A relative clause always brings its closing comma, wherever it ends up.
        return self._arrange(sentence).replace(",,", ",").removesuffix(",")

    def _arrange(self, sentence: Sentence) -> str:
        link, time = sentence.link, sentence.main.time
        main = self._clause(sentence.main, timed=not sentence.time_first)
        if sentence.question:
            return main.verb_second(_QUESTIONS[sentence.question])
        if sentence.report:
            return f"{REPORTS[sentence.report].de} {main.verb_final()}"
        opening = TIMES[time].de if sentence.time_first and time else None
        if link is None:
            return main.verb_second(opening)
        if link.conjunction == "but":
            return f"{main.verb_second(opening)}, aber {self._clause(link.clause).verb_second()}"
        linked = f"{_CONJUNCTIONS[link.conjunction]} {self._clause(link.clause).verb_final()}"
        return main.verb_second(linked + ",") if link.leads else f"{main.verb_second(opening)}, {linked}"

    def _clause(self, clause: Clause, head: Thing | None = None, timed: bool = True) -> _Fields:
        agent = clause.subject or head
        assert agent is not None
        row, entry = person(agent), VERBS[clause.verb].de
        forms = conjugate(entry)
        subject = self._entity(clause.subject, _NOMINATIVE) if clause.subject else ""
        middle = " ".join(filter(None, self._middle_field(clause, row, timed)))
        if clause.modal or clause.tense == "future":
            auxiliary = _MODALS[clause.modal] if clause.modal else "werden"
            return _Fields(subject, conjugate(auxiliary).present[row], middle, "", forms.infinitive)
        if clause.tense != "past":
            return _Fields(subject, forms.present[row], middle, forms.prefix, "")
        if entry == "sein":
            return _Fields(subject, PRETERITE_OF_SEIN[row], middle, "", "")
        auxiliary = "sein" if entry in TAKE_SEIN else "haben"
        return _Fields(subject, conjugate(auxiliary).present[row], middle, "", forms.participle)

    def _middle_field(self, clause: Clause, row: int, timed: bool) -> list[str]:
        """Known objects come before time, negation and place; new and prepositional ones after them."""
        entry, target, negated = VERBS[clause.verb].de, clause.object, clause.negated
        early = late = ""
        if target:
            case = _DATIVE if entry in TAKE_DATIVE else _ACCUSATIVE
            if entry in PREPOSITIONS:
                late = f"{PREPOSITIONS[entry]} {self._entity(target, case)}"
            elif isinstance(target, Thing) and target.indefinite:
                late = self._entity(target, case, negated)
                negated = negated and target.determiner != "a"
            else:
                early = self._entity(target, case)
        return [
            _DATIVE_REFLEXIVES[row] if entry in REFLEXIVE else "",
            self._entity(clause.recipient, _DATIVE) if clause.recipient else "",
            early,
            TIMES[clause.time].de if timed and clause.time else "",
            "nicht" if negated else "",
            "mit " + self._entity(clause.companion, _DATIVE) if clause.companion else "",
            self._place(clause.place) if clause.place else "",
            late,
            ("mega" if self.casual else "sehr") if clause.intense else "",
            self.adjectives[clause.quality].de if clause.quality else "",
        ]

    def _place(self, place: Place) -> str:
        landmark, towards = place.landmark, place.relation == "to"
        if isinstance(landmark, Name):
            return f"{'nach' if towards else 'in'} {NAMES[landmark.word].de}"
        noun = self.nouns[landmark.word]
        preposition = _RELATIONS.get(place.relation, noun.de_to if towards else noun.de_at)
        case = _ACCUSATIVE if towards and preposition != "zu" else _DATIVE
        article, rest = self._entity(landmark, case).split(" ", 1)
        separate = f"{preposition} {article}"
        return f"{_CONTRACTIONS.get(separate, separate)} {rest}"

    def _entity(self, entity: Entity, case: int, negated: bool = False) -> str:
        if isinstance(entity, Pronoun):
            return _PRONOUNS[entity.word][case]
        if isinstance(entity, Name):
            return NAMES[entity.word].de
        noun = self.nouns[entity.word]
        gender = "p" if entity.plural else noun.de_gender
        oblique = noun.de in _WEAK_NOUNS and case != _NOMINATIVE
        text = noun.de_plural if entity.plural or oblique else noun.de
        if entity.plural and case == _DATIVE and not text.endswith(("n", "s")):
            text += "n"
        determiner, inflected = self._determiner(entity, gender, case, negated)
        if entity.adjective:
            # The adjective shows gender and case only if the determiner does not.
            stem = self.adjectives[entity.adjective].de.removesuffix("e").replace("euer", "eur")
            text = f"{stem}{(_WEAK if inflected else _STRONG)[gender][case]} {text}"
        if entity.relative:
            pronoun = _ARTICLES[gender][_ACCUSATIVE if entity.relative.subject else _NOMINATIVE]
            text += f", {pronoun} {self._clause(entity.relative, entity).verb_final()},"
        return f"{determiner} {text}" if determiner else text

    def _determiner(self, thing: Thing, gender: str, case: int, negated: bool) -> tuple[str, bool]:
        """The word, and whether it makes the adjective after it weak."""
        match thing.determiner:
            case "the":
                return _ARTICLES[gender][case], True
            case "this":
                return "dies" + _STRONG[gender][case], True
            case "count":
                return _NUMBERS[thing.count], False
            case "many":
                return "viel" + (_STRONG[gender][case] if thing.plural else ""), False
            case "a" if not negated and self.nouns[thing.word].kind in MASS:
                return "", False
        stem = "kein" if negated and thing.determiner == "a" else _EIN_WORDS[thing.determiner]
        ending = _AFTER_EIN[gender][case]
        return stem + ending, bool(ending)
