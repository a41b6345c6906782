"""The kinds of translator, and opening the one in a system's folder."""

from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from jhu_robust.errors import InputError
from jhu_robust.records import damage
from jhu_robust.registry import Registry
from jhu_robust.settings import Settings
from jhu_robust.system.combination import Combination
from jhu_robust.system.command import Command
from jhu_robust.system.description import DESCRIPTION_FILE, Description, member_folder
from jhu_robust.system.models import SockeyeModels
from jhu_robust.system.outputs import Outputs
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.system.server import Server
from jhu_robust.system.staged import Staged
from jhu_robust.system.translator import Runtime, Translator, TranslatorSetup
from jhu_robust.text.settings import Hardening

TRANSLATORS: Registry[Translator] = Registry(
    "kind of system",
    "jhu_robust.systems",
    Translator,
    {
        "models": SockeyeModels,
        "combination": Combination,
        "pretrained": Pretrained,
        "command": Command,
        "api": Server,
        "outputs": Outputs,
    },
)

_MADE_BY_OTHER_KEYS = ("models", "combination", "outputs")


def recipe_kinds() -> list[str]:
    """The kinds whose name is a key of a recipe's system, with the translator's options under it."""
    return [name for name in TRANSLATORS.names() if name not in _MADE_BY_OTHER_KEYS]


def file_options(options: Settings) -> dict[str, Path]:
    return {name: value for name, value in options if isinstance(value, Path)}


def has_a_command(translator: Translator) -> bool:
    return translator.runs_commands or any(map(has_a_command, translator.members))


def open_translator(folder: Path, runtime: Runtime, harden: Hardening = None) -> Translator:
    """`harden` replaces the stored hardening, but keeps its lists. A bare system has bare members."""
    description = Description.read(folder)
    if harden and description.harden:
        harden = harden.with_lists_of(description.harden)
    if harden is not None:
        description = description.model_copy(update={"harden": harden})
    kind = TRANSLATORS[description.kind or ("combination" if description.combination else "models")]
    if description.combination and runtime.backend is None and runtime.int8 is None:
        runtime = replace(runtime, backend=description.backend, int8=description.int8)
    if description.combination:
        runtime = replace(runtime, sampling=description.combination.sample)
    of_members: Hardening = False if description.harden is False else None
    members = [
        open_translator(folder / member_folder(n), runtime, of_members) for n in range(description.members)
    ]
    members = [Staged(each) if _has_own_stages(each, description) else each for each in members]
    setup = TranslatorSetup(folder, description, _options(kind, description, folder), members, runtime)
    return kind(setup)


def _has_own_stages(translator: Translator, whole: Description) -> bool:
    """The stages of the whole system serve its members too. A combination also takes over their words.

    A chat model reads whole paragraphs, and only its own answers are checked for chatter.
    """
    member = translator.setup.description
    if translator.is_a_chat_model and whole.combination:
        return True
    has_words = member.has_terms or member.looks_up_below
    return bool(member.harden or member.stages or (has_words and not whole.combination))


def _options(kind: type[Translator], description: Description, folder: Path) -> Settings:
    try:
        options = kind.Options.model_validate(description.options or {})
    except ValidationError as error:
        raise damage(folder / DESCRIPTION_FILE, error) from error
    files = {name: folder / path for name, path in file_options(options).items()}
    for file in files.values():
        # A system may come from anyone, and must not make a translator read the user's other files.
        if not (file.resolve().is_relative_to(folder.resolve()) and file.exists()):
            raise InputError(
                f"{folder / DESCRIPTION_FILE} names {file}, which is not in the system's folder."
            )
    return options.model_copy(update=files)
