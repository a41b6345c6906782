"""Inline HTML in a line, which is carried just as that of a document is."""

from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.corpus.documents.tags import find_tags, partners
from jhu_robust.text.spans import CODE_IN_BACKTICKS
from jhu_robust.text.stages.stage import Change, Piece, Stage


class Markup(Stage):
    """The model gets the text without tags, and each marked phrase, which shows where its tags belong."""

    name = "markup"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        if "<" not in piece.text or not _has_elements(piece.text):
            return None
        document = DocumentLines([piece.text])
        pieces = [Piece(text, piece.line._replace(text=text)) for text in document.lines + document.phrases]
        return Change(pieces, lambda *translations: document.rebuilt(translations)[0])


def _has_elements(text: str) -> bool:
    """A tag that is quoted as code, or that nothing closes, is no element. It travels as a span."""
    if any("<" in code for code in CODE_IN_BACKTICKS.findall(text)):
        return False
    tags = list(find_tags(text))
    return bool(partners(tags)) or any(tag.is_whole for tag in tags)
