"""How a student and its later stages decode, unless their own sections say otherwise."""

from jhu_robust.recipe.load.entries import Entries, Entry

_FAST_DECODING = {"beam": "1", "int8": "true"}


def make_students_fast(entries: Entries) -> None:
    """The recipe's top-level `decoding` is that of the teachers, so its beam does not count here."""
    for name, cause in _students(entries).items():
        continued = entries.get(("systems", name, "continue_from"))
        entries.setdefault(("systems", name, "decoding"), cause._replace(value={}))
        for setting, value in _FAST_DECODING.items():
            own = ("systems", name, "decoding", setting)
            if own not in entries or entries[own].written[:1] != ("systems",):
                inherited = continued and entries.get(("systems", str(continued.value), "decoding", setting))
                entries[own] = cause._replace(value=inherited.value if inherited else value)


def _students(entries: Entries) -> dict[str, Entry]:
    """Each with the entry that makes it one. A stage comes after the one that it continues."""

    def having(kind: str) -> dict[str, Entry]:
        return {
            key[1]: entry
            for key, entry in entries.items()
            if key[:1] + key[2:] == ("systems", kind) and entry.value
        }

    students, continued = having("distil_from"), having("continue_from")
    while later := {n: e for n, e in continued.items() if str(e.value) in students and n not in students}:
        students |= later
    return students
