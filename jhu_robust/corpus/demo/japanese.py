"""Japanese sentences: polite in the plain register, casual in chat.

Japanese has no articles and seldom shows number, so the grammar uses only the contrasts that it can mark: an
object is the one place where "a" and "the" compete, and there "the" is その.
"""

from functools import cache
from typing import NamedTuple

from jhu_robust.corpus.demo.lexicon import ANIMATE, VERBS, Realiser
from jhu_robust.corpus.demo.meaning import Clause, Entity, Link, Name, Pronoun, Question, Sentence, Thing
from jhu_robust.corpus.demo.phrases import NAMES, REPORTS, TIMES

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

_PRONOUNS = {"I": "私", "you": "あなた", "he": "彼", "she": "彼女", "we": "私たち", "they": "彼ら"}
_CASUAL_PRONOUNS = _PRONOUNS | {"I": "俺", "you": "君", "we": "俺たち"}
_POSSESSORS = {"my": "I", "your": "you", "our": "we"}
# The lexicon has the humble words for one's own family.
_YOUR_KIN = {
    "mother": "お母さん",
    "father": "お父さん",
    "sister": "お姉さん",
    "brother": "お兄さん",
    "daughter": "娘さん",
    "uncle": "叔父さん",
    "grandmother": "おばあさん",
}
_RELATIONS = {"beside": "の隣", "behind": "の裏"}
_POLITE_REPORTS = {
    "と思う": "と思います",
    "と聞いた": "と聞きました",
    "とみんなが言っている": "とみんなが言っています",
}
_QUESTIONS = {"why": "なぜ", "when": "いつ", "where": "どこで"}
_CASUAL_QUESTIONS = _QUESTIONS | {"why": "なんで"}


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
    """A predicate's class shows in its ending: い, だ, or else it is a verb."""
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


class Japanese(Realiser):
    def __init__(self, casual: bool) -> None:
        super().__init__(casual)
        self.pronouns = _CASUAL_PRONOUNS if casual else _PRONOUNS

    def realise(self, sentence: Sentence) -> str:
        main, link, polite = sentence.main, sentence.link, not self.casual
        topic = self._subject(main, "は")
        if sentence.time_first and main.time:
            topic = f"{TIMES[main.time].ja}、{topic}"
        if sentence.question:
            return topic + self._question(main, sentence.question)
        body = self._complements(main, timed=not sentence.time_first)
        if sentence.report:
            report = REPORTS[sentence.report].ja
            ending = report + "よ" if self.casual else _POLITE_REPORTS[report]
            return topic + body + self._predicate(main) + ending
        text, ending = body + self._predicate(main, polite), "よ" if self.casual else ""
        if link is None:
            return topic + text + ending
        # A subject that both clauses share is said once, as the topic.
        shared, other = link.clause.subject == main.subject, link.clause
        if link.conjunction == "but":
            contrast = ("" if shared else self._subject(other, "は")) + self._complements(other)
            but = "けど、" if self.casual else "が、"
            return topic + text + but + contrast + self._predicate(other, polite) + ending
        if shared:
            return topic + self._subordinate(link, "") + text + ending
        return self._subordinate(link, self._subject(other, "が")) + topic + text + ending

    def _question(self, clause: Clause, question: Question) -> str:
        word = (_CASUAL_QUESTIONS if self.casual else _QUESTIONS).get(question, "")
        body = self._time(clause) + word + self._complements(clause, timed=False)
        if self.casual or question == "why":
            return body + before_no(self._predicate(clause)) + ("の" if self.casual else "のですか")
        return body + self._predicate(clause, polite=True) + "か"

    def _subordinate(self, link: Link, subject: str) -> str:
        clause = link.clause
        text = subject + self._complements(clause)
        if link.conjunction == "if":
            return f"もし{text}{self._predicate(clause, past=True)}ら、"
        form = self._predicate(clause)
        if link.conjunction == "when":
            return f"{text}{form}とき、"
        return f"{text}{form}から、" if self.casual else f"{text}{before_no(form)}ので、"

    def _subject(self, clause: Clause, particle: str) -> str:
        return self._entity(clause.subject) + particle if clause.subject else ""

    def _time(self, clause: Clause) -> str:
        text = TIMES[clause.time].ja if clause.time else ""
        # Without a comma, a lone 今 would be read as part of the next word.
        return "今、" if text == "今" else text

    def _complements(self, clause: Clause, timed: bool = True) -> str:
        verb, subject = VERBS[clause.verb], clause.subject
        text = self._time(clause) if timed else ""
        if clause.companion:
            text += self._entity(clause.companion, subject) + "と一緒に"
        if place := clause.place:
            is_argument = place.relation == "to" or "located" in verb.traits or clause.verb == "be"
            text += self._entity(place.landmark) + _RELATIONS.get(place.relation, "")
            text += "に" if is_argument else "で"
        if clause.recipient:
            text += self._entity(clause.recipient, subject) + "に"
        if clause.object:
            text += self._entity(clause.object, subject, is_object=True) + verb.ja_particle
        if clause.intense:
            text += "あまり" if clause.negated else "めっちゃ" if self.casual else "とても"
        return text

    def _predicate(self, clause: Clause, polite: bool = False, past: bool = False) -> str:
        word, negated, subject = VERBS[clause.verb].ja, clause.negated, clause.subject
        if clause.quality:
            word = self.adjectives[clause.quality].ja
            word = word[:-1] + "だ" if word.endswith(("な", "の")) else word
        elif clause.verb == "be" and isinstance(subject, Thing):
            word = "いる" if self.nouns[subject.word].kind in ANIMATE else "ある"
        elif clause.tense == "progressive":
            word = stems(word).progressive
        elif clause.modal == "can":
            word = stems(word).potential
        elif clause.modal == "must":
            word, negated = stems(word).negative + ("なきゃいける" if self.casual else "なければなる"), True
        elif clause.modal == "want":
            # Another person's wish can only be observed.
            is_direct = isinstance(subject, Pronoun) and subject.word in ("I", "we", "you")
            word = stems(word).polite + ("たい" if is_direct else "たがっている")
        form = conjugate(word, past or clause.tense == "past", negated, polite)
        return form.replace("ではな", "じゃな") if self.casual else form

    def _entity(self, entity: Entity, subject: Entity | None = None, is_object: bool = False) -> str:
        if isinstance(entity, Pronoun):
            return self.pronouns[entity.word]
        if isinstance(entity, Name):
            return NAMES[entity.word].ja
        noun = self.nouns[entity.word]
        text = _YOUR_KIN.get(entity.word, noun.ja) if entity.determiner == "your" else noun.ja
        if entity.plural and noun.kind in ANIMATE and not entity.indefinite:
            text += "たち"
        if entity.adjective:
            text = self.adjectives[entity.adjective].ja + text
        if clause := entity.relative:
            return (
                self._subject(clause, "が")
                + self._complements(clause)
                + before_no(self._predicate(clause))
                + text
            )
        return self._determiner(entity, subject, is_object) + text

    def _determiner(self, thing: Thing, subject: Entity | None, is_object: bool) -> str:
        noun = self.nouns[thing.word]
        match thing.determiner:
            case "the" if is_object:
                return "その"
            case "this":
                return "これらの" if thing.plural and noun.kind not in ANIMATE else "この"
            case "count":
                return f"{thing.count}{noun.ja_counter}の"
            case "many":
                return "たくさんの"
            case "my" | "your" | "our":
                owner = _POSSESSORS[thing.determiner]
                if subject == Pronoun(owner):
                    return "自分たちの" if owner == "we" else "自分の"
                return self.pronouns[owner] + "の"
        return ""
