"""Inline HTML in a line, which is carried just as that of a document is."""

from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.corpus.documents.tags import find_tags, partners
from jhu_robust.text.spans import CODE_IN_BACKTICKS, OUR_OWN_CHARACTER, Found
from jhu_robust.text.stages.spans import hidden
from jhu_robust.text.stages.stage import Change, Piece, Stage


class Code(Stage):
    """Hides code that has tags in it or around it. It is a word of its sentence, not markup."""

    name = "markup"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        if "<" not in piece.text:
            return None
        tags = list(find_tags(piece.text))
        elements = (
            (tags[n].start, tags[last].end) for n, last in partners(tags).items() if tags[n].holds_code
        )
        quoted = (code.span() for code in CODE_IN_BACKTICKS.finditer(piece.text) if "<" in code[0])
        # Text that looks like a mark must be hidden as soon as there are marks.
        lookalikes = (each.span() for each in OUR_OWN_CHARACTER.finditer(piece.text))
        found: list[Found] = []
        for start, end in sorted([*elements, *quoted, *lookalikes]):
            if not found or start >= found[-1].end:
                found.append(Found(start, end, True))
        return hidden(piece, found)


class Markup(Stage):
    """The model gets the text without tags, and each marked phrase, which shows where its tags belong."""

    name = "markup"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        """A line that only mentions a tag, as in `Use <br> here`, has no element, but a span."""
        if "<" not in piece.text or not partners(list(find_tags(piece.text))):
            return None
        document = DocumentLines([piece.text])
        texts = document.lines + document.phrases
        pieces = [piece.part(text)._replace(line=piece.line._replace(text=text)) for text in texts]
        return Change(pieces, lambda *translations: document.rebuilt(translations)[0])
