"""Keeps a piece without words from a chat model, which would remark on it."""

from jhu_robust.text.stages.stage import Change, Piece, Stage


class Wordless(Stage):
    name = "wordless"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        return None if any(map(str.isalpha, piece.text)) else Change([], lambda: piece.text)
