"""French sentences."""

import re
from functools import cache
from typing import NamedTuple

from jhu_robust.corpus.demo.lexicon import MASS, VERBS, Realiser
from jhu_robust.corpus.demo.meaning import Clause, Entity, Name, Place, Pronoun, Sentence, Thing, person
from jhu_robust.corpus.demo.phrases import NAMES, REPORTS, TIMES, WOMEN
from jhu_robust.corpus.demo.table import rows

TAKE_ETRE = ("aller", "venir", "arriver")
IMPERFECT_OF_ETRE = ("étais", "étais", "était", "étions", "étiez", "étaient")

# Infinitive | present | past participle | future stem
_IRREGULAR = """
être | suis es est sommes êtes sont | été | ser
avoir | ai as a avons avez ont | eu | aur
aller | vais vas va allons allez vont | allé | ir
pouvoir | peux peux peut pouvons pouvez peuvent | pu | pourr
devoir | dois dois doit devons devez doivent | dû | devr
vouloir | veux veux veut voulons voulez veulent | voulu | voudr
venir | viens viens vient venons venez viennent | venu | viendr
acheter | achète achètes achète achetons achetez achètent | acheté | achèter
appeler | appelle appelles appelle appelons appelez appellent | appelé | appeller
envoyer | envoie envoies envoie envoyons envoyez envoient | envoyé | enverr
lire | lis lis lit lisons lisez lisent | lu | lir
voir | vois vois voit voyons voyez voient | vu | verr
boire | bois bois boit buvons buvez boivent | bu | boir
écrire | écris écris écrit écrivons écrivez écrivent | écrit | écrir
traduire | traduis traduis traduit traduisons traduisez traduisent | traduit | traduir
attendre | attends attends attend attendons attendez attendent | attendu | attendr
vendre | vends vends vend vendons vendez vendent | vendu | vendr
perdre | perds perds perd perdons perdez perdent | perdu | perdr
dormir | dors dors dort dormons dormez dorment | dormi | dormir
courir | cours cours court courons courez courent | couru | courr
ouvrir | ouvre ouvres ouvre ouvrons ouvrez ouvrent | ouvert | ouvrir
choisir | choisis choisis choisit choisissons choisissez choisissent | choisi | choisir
"""
_IRREGULAR_FORMS = {infinitive: forms for infinitive, *forms in rows(_IRREGULAR)}

_SUBJECT, _DIRECT, _INDIRECT, _STRESSED = range(4)
_PRONOUNS = {
    "I": ("je", "me", "me", "moi"),
    "you": ("tu", "te", "te", "toi"),
    "he": ("il", "le", "lui", "lui"),
    "she": ("elle", "la", "lui", "elle"),
    "we": ("nous", "nous", "nous", "nous"),
    "they": ("ils", "les", "leur", "eux"),
}
# Masculine, masculine before a vowel, feminine, feminine before a vowel, plural.
_DETERMINERS = {
    "the": ("le", "le", "la", "la", "les"),
    "a": ("un", "un", "une", "une", "des"),
    "this": ("ce", "cet", "cette", "cette", "ces"),
    "my": ("mon", "mon", "ma", "mon", "mes"),
    "your": ("ton", "ton", "ta", "ton", "tes"),
    "our": ("notre", "notre", "notre", "notre", "nos"),
}
_NUMBERS = dict(enumerate(("deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf"), start=2))
_BEFORE_VOWEL = {"beau": "bel", "nouveau": "nouvel", "vieux": "vieil"}
_MODALS = {"can": "pouvoir", "must": "devoir", "want": "vouloir"}
_RELATIONS = {"beside": "à côté de", "behind": "derrière"}
_CONJUNCTIONS = {"because": " parce que", "but": ", mais", "if": "si", "when": "quand"}
_QUESTIONS = {
    "whether": "est-ce que ",
    "why": "pourquoi est-ce que ",
    "when": "quand est-ce que ",
    "where": "où est-ce que ",
}
_CASUAL_QUESTIONS = _QUESTIONS | {"whether": "", "why": "pourquoi "}

# The lexicon has no aspirated h, so every h counts as a vowel.
_VOWELS = "aeiouéèœhAEIO"
_ELISION = re.compile(rf"\b(?:([jmtnld]|qu)e|(l)a) (?=[{_VOWELS}])|\b(s)i (?=ils?\b)")
_CONTRACTIONS = ((" à le ", " au "), (" à les ", " aux "), (" de le ", " du "), (" de les ", " des "))


class Conjugation(NamedTuple):
    present: list[str]
    participle: str
    future: list[str]


@cache
def conjugate(infinitive: str) -> Conjugation:
    if infinitive in _IRREGULAR_FORMS:
        forms, participle, future_stem = _IRREGULAR_FORMS[infinitive]
        present = forms.split()
    else:
        stem, future_stem = infinitive.removesuffix("er"), infinitive
        endings = ("e", "es", "e", "eons" if stem.endswith("g") else "ons", "ez", "ent")
        present, participle = [stem + ending for ending in endings], stem + "é"
    future = [future_stem + ending for ending in ("ai", "as", "a", "ons", "ez", "ont")]
    return Conjugation(present, participle, future)


class French(Realiser):
    def realise(self, sentence: Sentence) -> str:
        main, link = sentence.main, sentence.link
        text = self._clause(main, timed=not sentence.time_first)
        if sentence.time_first and main.time:
            text = f"{TIMES[main.time].fr}, {text}"
        if sentence.question:
            text = (_CASUAL_QUESTIONS if self.casual else _QUESTIONS)[sentence.question] + text
        elif sentence.report:
            text = f"{REPORTS[sentence.report].fr} {text}"
        elif link:
            linked = f"{_CONJUNCTIONS[link.conjunction]} {self._clause(link.clause)}"
            text = f"{linked}, {text}" if link.leads else text + linked
        # Elision comes first: "à l'hôtel", never "au hôtel".
        text = _ELISION.sub(lambda match: (match[1] or match[2] or match[3]) + "'", text)
        for separate, contracted in _CONTRACTIONS:
            text = text.replace(separate, contracted)
        return text

    def _clause(self, clause: Clause, head: Thing | None = None, timed: bool = True) -> str:
        agent = clause.subject or head
        assert agent is not None
        row = person(agent)
        subject = self._entity(clause.subject, _SUBJECT) if clause.subject else ""
        if self.casual and subject == "nous":
            subject, row = "on", 2
        parts = [subject, *self._verb_group(clause, agent, row, head if clause.subject else None)]
        if clause.object and not isinstance(clause.object, Pronoun):
            parts.append(self._entity(clause.object, negated=clause.negated))
        if clause.intense:
            parts.append("super" if self.casual else "très")
        if clause.quality:
            parts.append(self._adjective(clause.quality, agent))
        if clause.recipient and not isinstance(clause.recipient, Pronoun):
            parts.append("à " + self._entity(clause.recipient))
        if clause.place:
            parts.append(self._place(clause.place))
        if clause.companion:
            parts.append("avec " + self._entity(clause.companion))
        if timed and clause.time:
            parts.append(TIMES[clause.time].fr)
        return " ".join(filter(None, parts))

    def _verb_group(self, clause: Clause, agent: Entity, row: int, fronted: Entity | None) -> list[str]:
        """The verbs with their negation and clitic. `fronted` is an object that stands before them."""
        infinitive = VERBS[clause.verb].fr
        forms = conjugate(infinitive)
        ne, pas = ("ne", "pas") if clause.negated else ("", "")
        clitic = ""
        if isinstance(clause.object, Pronoun):
            clitic, fronted = _PRONOUNS[clause.object.word][_DIRECT], clause.object
        elif isinstance(clause.recipient, Pronoun):
            clitic = _PRONOUNS[clause.recipient.word][_INDIRECT]
        if clause.modal or (self.casual and clause.tense == "future"):
            helper = _MODALS[clause.modal] if clause.modal else "aller"
            return [ne, conjugate(helper).present[row], pas, clitic, infinitive]
        if clause.tense != "past":
            return [ne, clitic, (forms.future if clause.tense == "future" else forms.present)[row], pas]
        if infinitive == "être":
            return [ne, IMPERFECT_OF_ETRE[row], pas]
        auxiliary, agrees_with = ("être", agent) if infinitive in TAKE_ETRE else ("avoir", fronted)
        participle = forms.participle
        if agrees_with:
            participle += "e" * self._is_feminine(agrees_with) + "s" * (person(agrees_with) > 2)
        return [ne, clitic, conjugate(auxiliary).present[row], pas, participle]

    def _place(self, place: Place) -> str:
        landmark = place.landmark
        at = "à" if isinstance(landmark, Name) else self.nouns[landmark.word].fr_at
        return f"{_RELATIONS.get(place.relation, at)} {self._entity(landmark)}"

    def _is_feminine(self, entity: Entity) -> bool:
        if isinstance(entity, Thing):
            return self.nouns[entity.word].fr_gender == "f"
        return entity.word == "she" or entity.word in WOMEN

    def _adjective(self, word: str, described: Entity) -> str:
        adjective = self.adjectives[word]
        form = adjective.fr_feminine if self._is_feminine(described) else adjective.fr_masculine
        if person(described) < 3 or form.endswith(("s", "x")):
            return form
        return form + ("x" if form.endswith("eau") else "s")

    def _entity(self, entity: Entity, role: int = _STRESSED, negated: bool = False) -> str:
        if isinstance(entity, Pronoun):
            return _PRONOUNS[entity.word][role]
        if isinstance(entity, Name):
            return NAMES[entity.word].fr
        noun = self.nouns[entity.word]
        text = noun.fr_plural if entity.plural else noun.fr
        if entity.adjective:
            adjective = self._adjective(entity.adjective, entity)
            if not self.adjectives[entity.adjective].fr_precedes:
                text = f"{text} {adjective}"
            elif text[0] in _VOWELS and not entity.plural:
                text = f"{_BEFORE_VOWEL.get(adjective, adjective)} {text}"
            else:
                text = f"{adjective} {text}"
        if entity.relative:
            text += f" {'que' if entity.relative.subject else 'qui'} {self._clause(entity.relative, entity)}"
        return f"{self._determiner(entity, text[0] in _VOWELS, negated)} {text}"

    def _determiner(self, thing: Thing, before_vowel: bool, negated: bool) -> str:
        column = 4 if thing.plural else 2 * self._is_feminine(thing) + before_vowel
        match thing.determiner:
            case "count":
                return _NUMBERS[thing.count]
            case "many":
                return "beaucoup de"
            case "a" if negated:
                return "de"
            case "a" if self.nouns[thing.word].kind in MASS:
                return "de " + _DETERMINERS["the"][column]
        return _DETERMINERS[thing.determiner][column]
