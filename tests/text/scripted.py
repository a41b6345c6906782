"""A translator whose answers are a function of the test, so that a test sees what the stages do."""

import sys
from pathlib import Path

from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.languages import Pair
from jhu_robust.system import Preparation, Translation, Translator, TranslatorSetup
from jhu_robust.system.description import Description
from jhu_robust.system.staged import Staged
from jhu_robust.system.translator import Runtime
from jhu_robust.text.settings import hardening
from jhu_robust.text.stages.placeholders import with_placeholders
from jhu_robust.text.stages.spans import Spans
from jhu_robust.text.stages.stage import piece_of

LACKED = "{}<~œïŁź☃À¾µ"
NAMES = {"Paris", "NASA", "Haus"}


class Scripted(Translator):
    def __init__(self, pair, answer=str, harden=None, split_above=None, **described):
        decoding = DecodingSettings(split_above=split_above)
        description = Description(
            name="scripted",
            decoding=decoding,
            kind="scripted",
            pair=pair,
            harden=hardening(harden),
            **described,
        )
        super().__init__(TranslatorSetup(Path(), description, None, [], Runtime()))
        self.answer, self.given = answer, []

    def trained_with(self, *preparation, limit=sys.maxsize, **named):
        self.preparation, self.limit = Preparation(*preparation, **named), limit
        return self

    def candidates(self, pieces, size, beam, listener):
        for piece in pieces:
            self.given.append(piece)
            answer = self.answer(piece)
            texts = [answer] if isinstance(answer, str) else answer
            yield [Translation(text, 1.0) for text in texts[:size]]

    def length(self, piece):
        return len(piece)

    def word_costs(self, words):
        return [None if set(word) & set(LACKED) else 1.0 if word in NAMES else 9.0 for word in words]

    def translated(self, line, beam=None):
        """Gives the line's translation, and the pieces that the model was given."""
        ((best,),) = Staged(self).candidates([line], 1, beam, None)
        return best.text, self.given


def marked_piece(line):
    return Spans(Pair("fr", "en")).changed([piece_of(line)])[0]


def spans_of(line):
    """Gives the line with placeholders, and the text that each stands for."""
    text, runs = with_placeholders(piece := marked_piece(line))
    return text, list(map(piece.shown, runs))
