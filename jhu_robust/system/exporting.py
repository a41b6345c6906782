"""Writes a single model in the formats that other programs load."""

import shlex
import shutil
from pathlib import Path

from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.engines.pretrained.jobs import ConvertJob
from jhu_robust.errors import InputError
from jhu_robust.files import require_unused, written_aside
from jhu_robust.languages import standard_language
from jhu_robust.system.description import EXPORTED, TEXT
from jhu_robust.system.models import SockeyeModels
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.system.system import System
from jhu_robust.text.pipeline import tag_tokens
from jhu_robust.text.settings import PARTS

CARD, TRANSFORMERS = "README.md", "transformers"


def export_model(system: System, output: Path | str) -> dict[str, Path]:
    """Writes the system's model as a CTranslate2 folder, with its tokenizer and a model card.

    A model that was trained further is also written in Transformers' layout, in a folder inside that one.
    Returns each folder by the name of the library that loads it.
    """
    output, translator = Path(output), system.translator
    require_unused(output)
    with written_aside(output) as folder:
        if isinstance(translator, Pretrained):
            _export_pretrained(system, translator, folder)
        elif isinstance(translator, SockeyeModels) and len(system.description.models) == 1:
            _export_sockeye(system, translator, folder)
        else:
            raise InputError(f"{system.name} is {translator.in_words}. Only a single model can be exported.")
    written = {"CTranslate2": output, "Transformers": output / TRANSFORMERS}
    return {library: path for library, path in written.items() if path.is_dir()}


def _export_pretrained(system: System, translator: Pretrained, folder: Path) -> None:
    model, options = translator.model, translator.options
    usage = PretrainedEngine().convert(ConvertJob(model=model, output=folder, threads=model.threads))
    origin = f"{options.name}@{options.revision}" if options.name else options.origin
    facts: dict[str, object] = {"usage": usage, "origin": origin, "is_tuned": options.is_tuned}
    facts["base_model"] = origin and hub.name_and_revision(origin)[0]
    facts["options"] = [
        f"--set {shlex.quote(f'{key}={value}')}" for key, value in options.prompting if isinstance(value, str)
    ]
    _write_card(system, folder, "ctranslate2", facts)
    if options.is_tuned:
        PretrainedEngine().store(translator.model.folder, folder / TRANSFORMERS, may_link=False)
        _write_card(system, folder / TRANSFORMERS, "transformers", facts)


def _export_sockeye(system: System, models: SockeyeModels, folder: Path) -> None:
    description, stored = system.description, models.setup.folder
    if not description.exported:
        cause = (
            "has transparent attention" if description.models[0].transparent_attention else "runs on MXNet"
        )
        raise InputError(f"{system.name} {cause}, so CTranslate2 cannot run it.")
    shutil.copytree(stored / EXPORTED, folder)
    shutil.copytree(stored / TEXT, folder / TEXT)
    facts = {
        "text": models.text,
        "files": sorted(file.name for file in models.text.folder.glob("[!.]*")),
        "tag": tag_tokens(description.tag),
        "limit": models.limit,
    }
    _write_card(system, folder, "ctranslate2", facts)


def _write_card(system: System, folder: Path, library: str, facts: dict[str, object]) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to import

    loader, harden = PackageLoader("jhu_robust.system", ""), system.description.harden
    templates = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    card = templates.get_template("model-card.md.jinja").render(
        facts,
        system=system,
        library=library,
        languages=list(map(standard_language, system.pair)),
        without=[part for part in PARTS if harden and not getattr(harden, part)],
        hardening=[part for part in PARTS if harden and getattr(harden, part)],
    )
    (folder / CARD).write_text(card, encoding="utf-8")
