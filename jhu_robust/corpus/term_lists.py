"""The terms that come with each record, as in the files of WMT's terminology task."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError

Terms = tuple[tuple[str, str], ...]
"""Each source term with a target term. A source that comes several times has alternatives."""

NO_TERMS = "noterm"
"""The task's name for translating without terms. Any file may be read with this list."""

_NAME_OF_A_LIST = re.compile(rf"terms|terminology|{NO_TERMS}|(?:proper|random)(?:_terms)?")
_INVISIBLE = re.compile("[\x00\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def is_term_list(key: str, value: Any) -> bool:
    """Whether a field of a record holds terms."""
    return isinstance(value, dict | list) and bool(_NAME_OF_A_LIST.fullmatch(key))


def tidied(term: str) -> str:
    """Composes accents, and removes invisible characters and stray spaces."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", term)).split())


def terms_in(value: Any, where: str) -> Terms:
    """Reads `{"space": "Raum"}`, `{"space": ["Raum", "Platz"]}` or `[["space", "Raum"]]`.

    A term with an empty side asks for nothing, and is left out.
    """
    terms = []
    for entry in value.items() if isinstance(value, dict) else value:
        if isinstance(entry, dict) and {"source", "target"} <= entry.keys():
            entry = entry["source"], entry["target"]
        source, targets = entry if isinstance(entry, list | tuple) and len(entry) == 2 else (None, None)
        targets = targets if isinstance(targets, list) else [] if targets is None else [targets]
        if not all(isinstance(each, str) for each in (source, *targets)):
            raise InputError(
                f"{where}: {json.dumps(entry, ensure_ascii=False, default=str)[:60]} is not a term with its "
                'translation. Write terms such as {"space": "Raum"} or {"space": ["Raum", "Platz"]}.'
            )
        terms += [(tidied(str(source)), tidied(target)) for target in targets]
    return tuple(dict.fromkeys(filter(all, terms)))


def is_of_the_terminology_task(segments: Sequence[Segment], path: Path) -> bool:
    """That task's records have no ids, and those of its `noterm` files may have no list."""
    has_lists = any(segment.term_lists for segment in segments) or NO_TERMS in path.name.split(".")
    return has_lists and not any(segment.document.id for segment in segments)


def filled_lists(segments: Sequence[Segment]) -> list[str]:
    """Gives the names of the lists in which any record has a term."""
    return list(dict.fromkeys(key for each in segments for key, terms in each.term_lists.items() if terms))


def chosen_list(segments: Sequence[Segment], path: Path, name: str | None) -> str:
    """Gives the name of the list to use. A user has to give it only where the records have several."""
    names = list(dict.fromkeys(key for segment in segments for key in segment.term_lists))
    if name is None and len(filled := filled_lists(segments)) > 1:
        raise InputError(
            f"{path}: its records have several lists of terms ({', '.join(names)}). Name the one to use, "
            f"such as --term-list {filled[0]}, or `term_list: {filled[0]}` in a recipe. "
            f"The list `{NO_TERMS}` uses none."
        )
    if name not in (None, *names, NO_TERMS):
        present = f"Its lists are: {', '.join(names)}." if names else "It has no terms, so name no list."
        raise InputError(f"{path} has no list of terms that is called `{name}`. {present}")
    return name or next(iter(filled_lists(segments)), NO_TERMS)


def terms_of_records(segments: Sequence[Segment], path: Path, name: str | None = None) -> list[Terms]:
    """Gives each segment's terms, from the list of that name."""
    name = chosen_list(segments, path, name)
    return [terms_in(each.term_lists.get(name, ()), f"{path}, line {each.line}") for each in segments]
