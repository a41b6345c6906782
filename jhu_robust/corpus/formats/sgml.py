"""WMT's SGML, and IWSLT's XML and train.tags.

Published files are not well-formed, so only the known tags count as markup.
"""

import re
import sys
from collections.abc import Iterator

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.formats.safe_xml import ENTITY_REFUSAL
from jhu_robust.corpus.lines import MAX_LINE_CHARACTERS
from jhu_robust.corpus.segment import Document, Role, Segment, element_text

_ROLES: dict[str, Role] = {"srcset": "source", "refset": "reference", "tstset": "hypothesis"}
_TAG_START = re.compile(r"<(?:!--|!ENTITY|/?(?:seg|doc|p|h1|srcset|refset|tstset)(?=[\s/>]))", re.I)
_LONGEST_TAG_START = len("</srcset ")
_TAG = re.compile(
    r"""<!--.*?-->
      | <(?P<name>/?\w+)(?P<attributes>(?:=\s*"[^"<]*"|=\s*'[^'<]*'|[^<>])*+)>""",
    re.S | re.X,
)
_SEGMENT_TAG = re.compile(r"<(/?)seg(?:\s[^<>]*)?>", re.I)
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*+=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")
_ESCAPE = re.compile(r"<!\[CDATA\[(.*?)\]\]>|&(amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});", re.S)
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

_FACT = re.compile(
    r"\s*</?(?:doc|url|keywords|speaker|talkid|title|description|reviewer|translator|transcript)[\s/>]"
)
_TALK_ID = re.compile(r"\s*<talkid>(.*)</talkid>")


def segments(file: CorpusFile) -> Iterator[Segment]:
    """Every segment, with the language, role and author that its set and document declare."""
    open_set, set_line = "", 0
    set_attributes: dict[str, str] = {}
    document, paragraph, found = Document(), 0, False
    for line, name, attributes, text in _tags(file):
        if name in _ROLES:
            open_set, set_line, set_attributes = name, line, attributes
        elif name == f"/{open_set}":
            open_set, set_attributes = "", {}
        elif name == "doc":
            domain = attributes.get("domain") or attributes.get("genre", "")
            document = Document(attributes.get("docid", ""), set_attributes | attributes, domain)
        elif name in ("p", "h1"):
            paragraph += 1
        elif name == "seg":
            found = True
            language = set_attributes.get("srclang" if open_set == "srcset" else "trglang", "")
            author = document.attributes.get("refid") or document.attributes.get("sysid", "")
            role, id = _ROLES.get(open_set), attributes.get("id", "")
            yield Segment(
                element_text(_unescape(text)), line, document, id, paragraph, language, role, author
            )
    if open_set:
        raise file.error(set_line, f"<{open_set}> is never closed. Is the file cut short?")
    if not found:
        raise file.error(1, "there is no <seg> element. If this is plain text, give it another suffix.")


def _tags(file: CorpusFile) -> Iterator[tuple[int, str, dict[str, str], str]]:
    """The line, name and attributes of each known tag, and for a segment its text."""
    text, line = "", 1
    for chunk in file.chunks():
        text, position = text + chunk, 0
        while start := _TAG_START.search(text, position):
            line += text.count("\n", position, start.start())
            position = start.start()
            if start[0].upper() == "<!ENTITY":
                raise file.error(line, ENTITY_REFUSAL)
            if (tag := _TAG.match(text, position)) is None:
                break
            name, end, content = (tag["name"] or "").lower(), tag.end(), ""
            if name == "/seg":
                raise file.error(line, "</seg> closes no <seg>. Correct the opening tag.")
            if name == "seg" and not tag[0].endswith("/>"):
                if (closing := _SEGMENT_TAG.search(text, end)) is None:
                    break
                if not closing[1]:
                    raise file.error(line, "<seg> is not closed before the next one. Add </seg>.")
                content, end = text[end : closing.start()], closing.end()
            yield line, name, _attributes(tag["attributes"] or ""), content
            line += text.count("\n", position, end)
            position = end
        else:
            kept = max(position, len(text) - _LONGEST_TAG_START)
            line += text.count("\n", position, kept)
            position = kept
        text = text[position:]
        if len(text) > MAX_LINE_CHARACTERS:
            break
    if start := _TAG_START.search(text):
        raise file.error(
            line, f"{start[0]} is never closed. Correct the tag, or check that the file is complete."
        )


def _attributes(text: str) -> dict[str, str]:
    # The first of a repeated attribute wins: WMT's own wrapping script puts its sysid before the source's.
    found = reversed(_ATTRIBUTE.findall(text))
    return {name.lower(): _unescape("".join(values)) for name, *values in found}


def _unescape(text: str) -> str:
    # html.unescape would also rewrite the bare `&copy=1` of a URL.
    return _ESCAPE.sub(_unescaped, text)


def _unescaped(match: re.Match[str]) -> str:
    literal, name = match.groups()
    if name is None:
        return str(literal)
    if name in _ENTITIES:
        return _ENTITIES[name]
    code = int(name[2:], 16) if name.startswith("#x") else int(name[1:])
    return match[0] if code > sys.maxunicode or 0xD800 <= code <= 0xDFFF else chr(code)


def train_tags_segments(file: CorpusFile) -> Iterator[Segment]:
    """A train.tags file has one segment a line, between lines of tagged facts about each talk."""
    talk = Document()
    for line, text in enumerate(file.lines(), 1):
        if talk_id := _TALK_ID.match(text):
            talk = Document(talk_id[1].strip())
        elif not _FACT.match(text):
            yield Segment(text.strip(" "), line, talk)
