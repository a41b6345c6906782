"""The markup of a line, which is carried just as that of a document is."""

import re
from collections.abc import Sequence

from jhu_robust.corpus.documents.blocks import Blocks
from jhu_robust.corpus.documents.shape import Shape, lines_and_rest
from jhu_robust.corpus.documents.signs import Sign, without_overlaps
from jhu_robust.text.markup.reading import blocks_of, find_signs
from jhu_robust.text.spans import MARKER
from jhu_robust.text.stages.spans import is_part_of_the_sentence
from jhu_robust.text.stages.stage import Change, Piece, Stage

# Most lines have none of these, which is far quicker to see.
_MAY_HAVE_MARKUP = re.compile(r"[<&\\$`*_~|\[^]|>!|#$")


class Markup(Stage):
    """The model gets the text without markup, and each marked phrase, which shows where its tags belong."""

    name = "markup"
    shapes_training = False

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        documents = {id(piece.line.document): piece.line.document for piece in pieces}
        blocks = {key: blocks_of(document) for key, document in documents.items() if len(document) > 1}
        none = Blocks(set(), set())
        return [self._change(piece, blocks.get(id(piece.line.document), none)) for piece in pieces]

    def _change(self, piece: Piece, blocks: Blocks) -> Change | None:
        text = piece.text
        if piece.line.place in blocks.code:
            return Change([], lambda: text)
        is_in_a_table = piece.line.place in blocks.tables
        signs = find_signs(text, self.language, is_in_a_table) if _MAY_HAVE_MARKUP.search(text) else []
        if not signs and text.strip() in (text, ""):
            return None
        shape = Shape(tuple(lines_and_rest(text, self._with_marker(text, signs), is_escaped=False)))
        lines = shape.lines
        phrases = list(dict.fromkeys(phrase for line in lines for phrase in line.phrases))

        def back(*translations: str) -> str:
            return shape.translated(
                iter(translations), dict(zip(phrases, translations[len(lines) :], strict=True))
            )

        texts = [*(line.text.strip() for line in lines), *phrases]
        return Change(
            [piece.part(text)._replace(line=piece.line._replace(text=text)) for text in texts], back
        )

    def _with_marker(self, text: str, signs: list[Sign]) -> list[Sign]:
        """Cuts off the marker of a quotation, a heading or an item, so that no element can take it in."""
        start = len(text) - len(text.lstrip())
        end = next((sign.start for sign in signs if sign.role != "escape"), len(text))
        marker = MARKER.match(text[start:end]) if signs else None
        if not marker or is_part_of_the_sentence(text, start, self.language):
            return signs
        return without_overlaps([Sign(start, start + marker.end(), "boundary"), *signs])
