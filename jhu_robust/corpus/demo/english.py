"""English sentences."""

from jhu_robust.corpus.demo.lexicon import MASS, VERBS, Realiser
from jhu_robust.corpus.demo.meaning import Clause, Entity, Name, Place, Pronoun, Sentence, Thing, person

_OBJECT_PRONOUNS = {"I": "me", "you": "you", "he": "him", "she": "her", "we": "us", "they": "them"}
_NUMBERS = dict(enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), start=2))
_RELATIONS = {"to": "to", "beside": "next to", "behind": "behind"}
_BE = ("am", "are", "is", "are", "are", "are")
_CONTRACTED = {"am": "'m", "are": "'re", "is": "'s"}


class English(Realiser):
    def realise(self, sentence: Sentence) -> str:
        main, link = sentence.main, sentence.link
        text = self._clause(main, inverted=sentence.question is not None, timed=not sentence.time_first)
        if sentence.time_first:
            text = f"{main.time}, {text}"
        if sentence.question not in (None, "whether"):
            return f"{sentence.question} {text}"
        if sentence.report:
            return f"{sentence.report.removesuffix(' that') if self.casual else sentence.report} {text}"
        if link is None:
            return text
        linked = f"{link.conjunction} {self._clause(link.clause)}"
        if link.leads:
            return f"{linked}, {text}"
        return f"{text}, {linked}" if link.conjunction == "but" else f"{text} {linked}"

    def _clause(
        self, clause: Clause, head: Thing | None = None, inverted: bool = False, timed: bool = True
    ) -> str:
        agent = clause.subject or head
        assert agent is not None
        auxiliary, verb = self._verb_group(clause, person(agent), inverted)
        subject = self._entity(clause.subject, is_subject=True) if clause.subject else ""
        negation = "not" if clause.negated else ""
        if self.casual and isinstance(agent, Pronoun) and auxiliary in _CONTRACTED and not inverted:
            subject, auxiliary = subject + _CONTRACTED[auxiliary], ""
        elif self.casual and negation:
            auxiliary, negation = {"can": "can't", "am": "aren't"}.get(auxiliary, auxiliary + "n't"), ""
        elif auxiliary == "can" and negation and not inverted:
            auxiliary, negation = "cannot", ""
        parts = [auxiliary, subject] if inverted else [subject, auxiliary]
        parts += [negation, verb, VERBS[clause.verb].en_preposition, *self._complements(clause)]
        if timed and clause.time:
            parts.append(clause.time)
        return " ".join(filter(None, parts))

    def _verb_group(self, clause: Clause, row: int, inverted: bool) -> tuple[str, str]:
        """The auxiliary, which negation and inversion act on, and the rest."""
        verb, tense = VERBS[clause.verb], clause.tense
        if clause.verb == "be":
            return (("was" if row in (0, 2) else "were") if tense == "past" else _BE[row]), ""
        if tense == "progressive":
            return _BE[row], verb.en_gerund
        if tense == "future":
            return (_BE[row], f"going to {verb.en}") if self.casual else ("will", verb.en)
        if clause.modal == "can":
            return "can", verb.en
        base, third = verb.en, verb.en_third
        if clause.modal == "must":
            base, third = f"have to {base}", f"has to {base}"
        elif clause.modal == "want":
            base, third = f"want to {base}", f"wants to {base}"
        if clause.negated or inverted:
            return ("did" if tense == "past" else "does" if row == 2 else "do"), base
        return "", verb.en_past if tense == "past" else third if row == 2 else base

    def _complements(self, clause: Clause) -> list[str]:
        parts = []
        if clause.object:
            parts.append(self._entity(clause.object, negated=clause.negated))
        if clause.intense:
            parts.append("super" if self.casual else "very")
        if clause.quality:
            parts.append(self.adjectives[clause.quality].en)
        if clause.recipient:
            parts.append("to " + self._entity(clause.recipient))
        if clause.place:
            parts.append(self._place(clause.place))
        if clause.companion:
            parts.append("with " + self._entity(clause.companion))
        return parts

    def _place(self, place: Place) -> str:
        landmark = place.landmark
        at = "in" if isinstance(landmark, Name) else self.nouns[landmark.word].en_at
        return f"{_RELATIONS.get(place.relation, at)} {self._entity(landmark)}"

    def _entity(self, entity: Entity, is_subject: bool = False, negated: bool = False) -> str:
        if not isinstance(entity, Thing):
            return entity.word if is_subject else _OBJECT_PRONOUNS.get(entity.word, entity.word)
        noun = self.nouns[entity.word]
        text = noun.en_plural if entity.plural else noun.en
        if entity.adjective:
            text = f"{self.adjectives[entity.adjective].en} {text}"
        if entity.relative:
            text += f" {'who' if noun.kind == 'person' else 'that'} {self._clause(entity.relative, entity)}"
        match entity.determiner:
            case "a" if noun.kind in MASS:
                return f"any {text}" if negated else text
            case "a":
                return f"an {text}" if text[0] in "aeio" or text.startswith("um") else f"a {text}"
            case "this" if entity.plural:
                return f"these {text}"
            case "count":
                return f"{_NUMBERS[entity.count]} {text}"
            case "many":
                return f"a lot of {text}"
        return f"{entity.determiner} {text}"
