"""ICU's plurals and selects, such as `{n, plural, one {# file} other {# files}}`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from pyicumessageformat import Parser

from jhu_robust.corpus.documents.stand_ins import unused_stand_ins
from jhu_robust.text.stages.stage import Change, Piece, Stage

_HAS_A_CHOICE = re.compile(r",\s*(?:plural|select|selectordinal)\s*,")
# An apostrophe before a brace or `#` starts literal text, and two of them are one.
_QUOTED = re.compile(r"''|'[{}#](?:[^']|'')*+'?")
_APOSTROPHE_THAT_WOULD_QUOTE = re.compile(r"'(?=[{}#']|$)")
# A model inflects the noun only if it sees a number. These fall into the categories of most languages.
_EXAMPLES = {"zero": 0, "one": 1, "two": 2, "few": 3}
_MANY = 25


@dataclass
class _Message:
    """The whole line, or one branch of a choice."""

    selector: str = ""
    parts: list["str | _Argument"] = field(default_factory=list)


@dataclass
class _Argument:
    """Syntax, which stays as it is, and between it any branches."""

    parts: list[str | _Message]


class Messages(Stage):
    """Each branch is translated on its own. In the sentence around it, a choice is one word."""

    name = "markup"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        if not (_HAS_A_CHOICE.search(piece.text) and (whole := _parsed(piece.text))):
            return None
        stand_ins = unused_stand_ins(piece.text)
        sentences = {id(message): _Sentence(message, stand_ins) for message in _messages(whole)}

        def back(*translations: str) -> str:
            answers = dict(zip(sentences, translations, strict=True))

            def written(part: str | _Message | _Argument) -> str:
                if isinstance(part, _Message):
                    sentence = sentences[id(part)]
                    arguments = {word: written(argument) for word, argument in sentence.arguments.items()}
                    return sentence.translated(answers[id(part)], arguments, part is whole)
                return part if isinstance(part, str) else "".join(map(written, part.parts))

            return written(whole)

        texts = (sentence.text for sentence in sentences.values())
        return Change(
            [piece.part(text)._replace(line=piece.line._replace(text=text)) for text in texts], back
        )


class _Sentence:
    """A message as the model gets it, with a number for `#` and a stand-in for each other argument."""

    def __init__(self, message: _Message, stand_ins: Iterator[str]) -> None:
        self.arguments: dict[str, _Argument] = {}
        self._words: list[tuple[str, bool]] = []
        """Each part's text for the model, and whether that stands for an argument."""
        prose = " ".join(part for part in message.parts if isinstance(part, str))
        self._doubles_apostrophes, taken = "''" in prose, set(re.findall(r"\d+", prose))
        exact = re.fullmatch(r"=(\d{1,9})", message.selector)
        examples = map(str, count(int(exact[1]) if exact else _EXAMPLES.get(message.selector, _MANY)))
        for part in message.parts:
            if isinstance(part, str):
                self._words.append((part, False))
                continue
            is_count = part.parts == ["#"]
            word = next(each for each in examples if each not in taken) if is_count else next(stand_ins)
            self.arguments[word] = part
            self._words.append((word, True))
        self.text = "".join(word.replace("''", "'") for word, _ in self._words)

    def translated(self, translation: str, arguments: Mapping[str, str], is_whole_line: bool) -> str:
        if translation == self.text or not translation.strip():
            return "".join(arguments[word] if is_argument else word for word, is_argument in self._words)
        left, parts = dict(arguments), []
        for part in re.split(r"(\{X\d+\}|\d+)", translation):
            # Any other brace would break the message.
            parts.append((left.pop(part), True) if part in left else (re.sub("[{}]", "", part), False))
        # The model has written the number as a word, or left it out.
        parts[:0] = [(f"{argument} ", True) for argument in left.values()]
        return "".join(
            text if is_argument else self._escaped(text, is_whole_line and number == len(parts) - 1)
            for number, (text, is_argument) in enumerate(parts)
        )

    def _escaped(self, text: str, ends_the_line: bool) -> str:
        """French `l'{name}` would quote the rest of the message."""
        if self._doubles_apostrophes:
            return text.replace("'", "''")
        return text if ends_the_line else _APOSTROPHE_THAT_WOULD_QUOTE.sub("''", text)


def _messages(message: _Message) -> Iterator[_Message]:
    yield message
    for argument in (part for part in message.parts if isinstance(part, _Argument)):
        for branch in (part for part in argument.parts if isinstance(part, _Message)):
            yield from _messages(branch)


def _parsed(line: str) -> _Message | None:
    """It is built from the parser's tokens, because those keep every character of the line."""
    tokens: list[dict[str, str]] = []
    try:
        Parser({"require_other": False}).parse(line, tokens)
    except (SyntaxError, ValueError):
        return None
    if "".join(token["text"] for token in tokens) != line:
        return None
    whole, selector = _Message(), ""
    opened: list[_Message | _Argument] = [whole]
    for kind, text in ((token["type"], token["text"]) for token in tokens):
        current = opened[-1]
        if isinstance(current, _Argument):
            current.parts.append(text)
            selector = text if kind == "selector" else selector
            if (kind, text) == ("syntax", "{"):
                current.parts.append(branch := _Message(selector))
                opened.append(branch)
            elif (kind, text) == ("syntax", "}"):
                opened.pop()
        elif kind == "text":
            current.parts += _text_parts(text)
        elif text == "}":
            opened.pop()
            opened[-1].parts.append(text)
        else:
            current.parts.append(argument := _Argument([text]))
            opened += [argument] * (kind != "hash")
    return whole


def _text_parts(text: str) -> Iterator[str | _Argument]:
    done = 0
    for quoted in (each for each in _QUOTED.finditer(text) if each[0] != "''"):
        yield from (text[done : quoted.start()], _Argument([quoted[0]]))
        done = quoted.end()
    yield text[done:]
