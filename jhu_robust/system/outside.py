"""Systems that have no folder of ours: `hf:NAME`, a folder of Transformers, `api:URL` and `cmd:COMMAND`."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from jhu_robust.corpus.reading import read_pairs
from jhu_robust.corpus.stored import store_pairs
from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.engines.pretrained.jobs import CHAT_BEAM, PATIENCE
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.errors import InputError, suggestion
from jhu_robust.files import require_unused, with_home, written_aside
from jhu_robust.languages import Pair
from jhu_robust.limits import LARGEST_BEAM
from jhu_robust.settings import Settings, internal_keys
from jhu_robust.system.arguments import COMMAND, SERVER, shown_name
from jhu_robust.system.description import EXAMPLES, Description, option_file
from jhu_robust.system.kinds import TRANSLATORS
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.system.translator import Runtime, TranslatorSetup
from jhu_robust.text.prompts.settings import ChatSettings
from jhu_robust.text.settings import Hardening


def is_from_outside(name: Path | str) -> bool:
    if str(name).startswith((hub.PREFIX, COMMAND, SERVER)):
        return True
    return Path(name, hub.CONFIG).is_file() and not Description.is_in(Path(name))


def describe(
    name: Path | str, pair: Pair | str | None, settings: Mapping[str, Any]
) -> tuple[Description, Settings]:
    """`settings` are further options of its kind or of its decoding, or added `stages`."""
    name = str(name)
    if pair is None:
        raise InputError(
            f"{shown_name(name)} does not say which languages it is to translate between. Give --pair."
        )
    origin: Any
    if name.startswith(COMMAND):
        kind, origin, title = "command", name.removeprefix(COMMAND), "command"
    elif name.startswith(SERVER):
        title = re.sub(r"[^\w.+-]", "-", str(settings.get("model", "")).rpartition("/")[2]) or "server"
        kind, origin = "api", {"url": name.removeprefix(SERVER)}
    elif name.startswith(hub.PREFIX):
        kind, origin, title = "pretrained", name, hub.name_and_revision(name)[0].rpartition("/")[2]
    else:
        kind, origin, title = "pretrained", {"folder": Path(name).absolute()}, Path(name).resolve().name
    translator, settings = TRANSLATORS[kind], _with_examples_nested(settings)
    known = [*translator.Options.model_fields, *DecodingSettings.model_fields, "stages"]
    known = [key for key in known if key not in internal_keys(translator.Options)]
    for key in set(settings) - set(known):
        raise InputError(f"{shown_name(name)} has no setting '{key}'. {suggestion(key, known)}")
    settings = {"patience": PATIENCE, **settings} if kind == "pretrained" else dict(settings)
    stages = settings.pop("stages", ())
    stages = stages.replace(",", " ").split() if isinstance(stages, str) else stages
    own = {key: value for key, value in settings.items() if key in translator.Options.model_fields}
    try:
        given = origin if isinstance(origin, dict) else translator.Options.model_validate(origin).model_dump()
        options = translator.Options.model_validate(given | own)
        decoding = DecodingSettings(**{key: value for key, value in settings.items() if key not in own})
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ")])
        raise InputError(f"{shown_name(name)} cannot be used: {cause}.") from error
    if decoding.beam > LARGEST_BEAM:
        raise InputError(f"The beam must be 1 or more and at most {LARGEST_BEAM:,}, not {decoding.beam}.")
    options = translator.pinned(options)
    if isinstance(options, Pretrained.Options) and "beam" not in settings and options.is_a_chat_model():
        decoding = decoding.model_copy(update={"beam": CHAT_BEAM})
    stored = options.model_dump(mode="json")
    return Description(
        name=title, decoding=decoding, kind=kind, pair=str(pair), options=stored, stages=stages
    ), options


def _with_examples_nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Reads `--set examples=FILE --set examples.count=3`."""
    nested = {key.partition(".")[2]: value for key, value in settings.items() if key.startswith("examples.")}
    flat = {key: value for key, value in settings.items() if not key.startswith("examples.")}
    named = {"from": flat["examples"]} if isinstance(flat.get("examples"), str | Path) else {}
    return (
        flat | {"examples": {key: str(each) for key, each in (named | nested).items()}}
        if named or nested
        else flat
    )


def store(
    name: Path | str,
    pair: Pair | str,
    output: Path,
    settings: Mapping[str, Any],
    harden: Hardening = None,
) -> None:
    """Writes a system's folder. A model from Hugging Face stays in its cache, unless it is a pickle."""
    require_unused(output)
    description, options = describe(name, pair, settings)
    stored = dict(description.options or {})
    with written_aside(output) as folder:
        if isinstance(options, Pretrained.Options):
            model = Pretrained(TranslatorSetup(Path(name), description, options, [], Runtime()))
            model.ensure_installed(print)
            stored.pop("allow_pickle", None)
            if options.folder or hub.has_only_a_pickle(model.files):
                if options.name:
                    stored["origin"] = f"{stored.pop('name')}@{stored.pop('revision')}"
                stored["folder"] = option_file("folder", Path("model"))
                PretrainedEngine().store(model.files, folder / stored["folder"], may_link=False)
        if isinstance(options, ChatSettings) and options.examples and options.examples.corpus:
            (folder / EXAMPLES).mkdir(parents=True)
            store_pairs(folder / EXAMPLES, read_pairs(with_home(options.examples.corpus), pair))
            stored["examples"] = stored["examples"] | {"from": Path(options.examples.corpus).name}
        description.model_copy(update={"options": stored, "harden": harden}).write(folder)


def store_again(system: Path, output: Path, harden: Hardening) -> None:
    """Copies a system of ours, with another hardening."""
    require_unused(output)
    description = Description.read(system)
    with written_aside(output) as folder:
        shutil.copytree(system, folder)
        description.model_copy(update={"harden": harden}).write(folder)
