"""Keeps the regional varieties and scripts of a language from being mixed in silence."""

from collections.abc import Iterable

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import Variety, closest, variety_of


class Varieties:
    """Follows the varieties in which one side of one file is read."""

    def __init__(self, file: CorpusFile, wanted: str) -> None:
        self._file, self._wanted = file, wanted
        self._seen: dict[Variety, str] = {}
        self._chosen: dict[tuple[str, ...], list[str]] = {}

    def choose(self, declared: Iterable[str], line: int | None) -> list[str]:
        """Of the languages that one record offers, those to read: one variety, or none."""
        offered = tuple(declared)
        if offered not in self._chosen:
            best = closest(offered, self._wanted)
            if len(rivals := {variety_of(each): each for each in best}) > 1:
                raise self._file.error(line, self._choice("has", list(rivals.values())))
            self._chosen[offered] = best
            for each in best:
                self.admit(each, line)
        return self._chosen[offered]

    def admit(self, declared: str, line: int | None) -> None:
        """Raises InputError at a second script, and warns at any other second variety."""
        variety = variety_of(declared) if declared else None
        if variety is None or variety in self._seen:
            return
        for earlier, spelling in self._seen.items():
            if len({earlier.likely_script, variety.likely_script} - {""}) > 1:
                raise self._file.error(line, self._choice("mixes the scripts of", [spelling, declared]))
            if len({(each.likely_script, each.region, each.others) for each in (earlier, variety)}) > 1:
                self._file.warn(
                    f"it has both {spelling} and {declared}, and both are read as {self._wanted}. "
                    "For one variety alone, keep only its records."
                )
        self._seen[variety] = declared

    def _choice(self, verb: str, spellings: list[str]) -> str:
        codes = [variety.code for variety in map(variety_of, spellings) if variety]
        return (
            f"it {verb} {' and '.join(spellings)}. "
            f"Say which is meant: in the pair, write {' or '.join(codes)} for {self._wanted}."
        )
