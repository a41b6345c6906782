"""What the bolder repairs of case and punctuation share: they are made only in a casual line."""

from collections.abc import Sequence

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.stages.register import Registers
from jhu_robust.text.stages.rewording import is_code
from jhu_robust.text.stages.stage import Change, Piece, Stage, by_line

LAUGHTER = r"lol|lmf?ao|rofl|(?:ha){2,}h?|(?:he){2,}|[mp]t?dr"

LIKELY, EVIDENT = -1.6, -0.9
"""Two thresholds for a register's odds. A label such as `Save your changes` passes only the first."""


class CasualStage(Stage):
    """A stage for casual lines. Write `mended` for a repair of English, or `changes` for anything else."""

    shapes_training = False
    least_odds = LIKELY

    def __init__(self, pair: Pair) -> None:
        super().__init__(pair)
        self._registers = Registers(self.language)

    def mended(self, sentence: str) -> str:
        return sentence

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        changes: list[Change | None] = []
        for line in by_line(pieces):
            is_mended = self.language == "en" and self.is_casual(line)
            for piece in line:
                text = self.mended(piece.text) if is_mended else piece.text
                changes.append(None if text == piece.text else Change([piece.with_text(text)]))
        return changes

    def is_casual(self, line: Sequence[Piece]) -> bool:
        """A word that had to be mended shows it too."""
        was_mended = any(piece.typed and piece.typed.casefold() != piece.text.casefold() for piece in line)
        return (was_mended or self._registers.of(line[0].line).odds > self.least_odds) and not is_code(line)


def is_laughter(word: str) -> bool:
    return bool(regex.fullmatch(LAUGHTER, word.lower()))
