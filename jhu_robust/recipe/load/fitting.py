"""Fits the values that a user has not written to the kind of system and to the engine."""

import math
from contextlib import suppress

from jhu_robust.engines.pretrained.jobs import PATIENCE
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.recipe.load.entries import Entries, Entry, under
from jhu_robust.recipe.problems import Key
from jhu_robust.studies.settings import CHARACTERS, CHARACTERS_PER_TOKEN

_FAST_DECODING = {"beam": "1", "int8": "true"}
_ADAMS_SHARE_OF_MUONS_RATE = 0.5
_MUONS_RATE_FACTOR, _MUONS_WARMUP_FACTOR, _MUONS_MOMENTUM = 3, 0.25, "0.9"
_MUONS_HIGHEST_RATE = 0.012


def fit_defaults(entries: Entries) -> None:
    _make_students_fast(entries)
    for system in [key for key in entries if key[:-1] == ("systems",)]:
        if _value(entries, *system, "text", "subwords") == CHARACTERS:
            _lengthen_limits(entries, system)
        if _value(entries, "engine") == "mxnet":
            _replace_muon(entries, (*system, "training"))
        elif not _value(entries, *system, "continue_from"):
            _suit_muon(entries, (*system, "training"))
        if _value(entries, *system, "pretrained") not in (None, []):
            _shorten_the_search(entries, system)


def _shorten_the_search(entries: Entries, system: Key) -> None:
    """A longer search than CTranslate2's usual one has not helped a pretrained model."""
    usual = entries[system]._replace(is_default=True)
    entries.setdefault((*system, "decoding"), usual)
    entries.setdefault((*system, "decoding", "patience"), usual._replace(value=str(PATIENCE)))


def _lengthen_limits(entries: Entries, system: Key) -> None:
    """The presets count their limits in subwords."""
    cause = entries[*system, "text", "subwords"]._replace(is_default=True)
    entries.setdefault((*system, "model"), cause._replace(value={}))
    entries.setdefault((*system, "model", "max_length"), cause._replace(value=ModelSettings().max_length))
    _scale(entries, (*system, "model", "max_length"), CHARACTERS_PER_TOKEN)
    _scale(entries, (*system, "decoding", "split_above"), CHARACTERS_PER_TOKEN)


def _replace_muon(entries: Entries, training: Key) -> None:
    """MXNet has only Adam."""
    optimizer = entries.get((*training, "optimizer"))
    if optimizer and optimizer.is_default and optimizer.value == "muon":
        entries[*training, "optimizer"] = optimizer._replace(value="adam")
        _scale(entries, (*training, "learning_rate"), _ADAMS_SHARE_OF_MUONS_RATE)


def _suit_muon(entries: Entries, training: Key) -> None:
    """A preset for Adam has a low rate and a long warm-up, which keep Adam stable and only slow Muon."""
    rate, warmup = (entries.get((*training, key)) for key in ("learning_rate", "warmup"))
    if _value(entries, *training, "optimizer") != "muon" or not (rate and rate.is_default):
        return
    if any(entry.is_for_muon for entry in under(entries, training).values()):
        return
    _scale(entries, (*training, "learning_rate"), _MUONS_RATE_FACTOR, _MUONS_HIGHEST_RATE)
    entries.setdefault((*training, "muon_momentum"), rate._replace(value=_MUONS_MOMENTUM))
    if warmup and warmup.is_default and str(warmup.value).isdecimal():
        entries[*training, "warmup"] = warmup._replace(
            value=math.ceil(_MUONS_WARMUP_FACTOR * int(warmup.value))
        )


def _scale(entries: Entries, key: Key, factor: float, most: float = math.inf) -> None:
    entry = entries.get(key)
    # The schema reports a value that is no number.
    with suppress(ValueError, TypeError):
        if entry and entry.is_default:
            entries[key] = entry._replace(value=f"{min(most, factor * float(entry.value)):g}")


def _value(entries: Entries, *key: str) -> object:
    return entries[key].value if key in entries else None


def _make_students_fast(entries: Entries) -> None:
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
