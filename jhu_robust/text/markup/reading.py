"""Reads the markup of a text. Each kind is sought only in what the kinds before it have left."""

from collections.abc import Iterable, Sequence

from jhu_robust.corpus.documents.blocks import Blocks, markdown_blocks
from jhu_robust.corpus.documents.signs import Sign, entities, html_signs, without_overlaps
from jhu_robust.corpus.documents.tags import find_tags, partners
from jhu_robust.text.markup import escapes, latex, markdown
from jhu_robust.text.spans import MARKER, find_spans


def find_signs(line: str, language: str, is_in_a_table: bool = False) -> list[Sign]:
    """Gives the signs in the order of the line. None overlaps another."""
    code = markdown.code_signs(line)
    prose = _covered(line, code)
    # A line that only mentions a tag, as in `Use <br> here`, has no element, but a span.
    signs = [*code, *(html_signs(prose) if "<" in prose and partners(list(find_tags(prose))) else ())]
    signs += latex.formula_signs(_covered(line, signs))
    if "\\" in line:
        signs += escapes.subtitle_signs(_covered(line, signs))
        signs += escapes.path_signs(_covered(line, signs))
        signs += latex.command_signs(_covered(line, signs))
        signs += escapes.break_signs(_covered(line, signs), language)
        rest = _covered(line, signs)
        signs += _outside_spans(rest, [(sign,) for sign in escapes.escape_signs(rest)])
    signs += markdown.link_signs(_covered(line, signs))
    rest = _covered(line, signs)
    signs += _outside_spans(rest, [(bar,) for bar in markdown.table_signs(rest, is_in_a_table)])
    signs += _outside_spans(rest, list(markdown.emphasis_signs(rest)))
    return without_overlaps([*signs, *entities(rest)])


def blocks_of(document: Sequence[str]) -> Blocks:
    """Finds a document's tables and code. Code is in Markdown's fences, and in HTML such as a script."""
    blocks, text = markdown_blocks(document), "\n".join(document)
    line = position = 0
    for sign in without_overlaps(html_signs(text)):
        first = line + text.count("\n", position, sign.start)
        line, position = first + text.count("\n", sign.start, sign.end), sign.end
        if line > first:
            has_text_before = text[text.rfind("\n", 0, sign.start) + 1 : sign.start].strip()
            has_text_after = text[sign.end : sign.end + len(document[line])].split("\n")[0].strip()
            blocks.code.update(range(first + bool(has_text_before), line + (not has_text_after)))
    return blocks


def _covered(line: str, signs: Iterable[Sign]) -> str:
    parts, done = [], 0
    for start, end, role, _ in without_overlaps(signs):
        parts += [
            line[done:start],
            (" " if role in ("space", "boundary") else markdown.FILLER) * (end - start),
        ]
        done = end
    return "".join([*parts, line[done:]])


def _outside_spans(line: str, groups: Sequence[tuple[Sign, ...]]) -> list[Sign]:
    """Drops each group that has a sign within a link, a name or a face, such as `@_ann_` or `^_^`."""
    spans = find_spans(line) if groups else ()
    within = {
        place
        for start, end, _ in spans
        if not MARKER.fullmatch(line, start, end)
        for place in range(start, end)
    }
    return [sign for group in groups if all(each.start not in within for each in group) for sign in group]
