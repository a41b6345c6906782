"""Whether a model can translate a pair, as far as its files say."""

from pathlib import Path

from jhu_robust.corpus.declared_languages import same_language
from jhu_robust.engines.pretrained.hub import read_config, read_settings
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


def require_direction(folder: Path, name: str, pair: Pair) -> None:
    """A Marian model has one pair. It may name a group of languages, such as `gem`, which says too little."""
    file = folder / "tokenizer_config.json"
    if read_config(folder).get("model_type") != "marian" or not file.is_file():
        return
    tokenizer = read_settings(file)
    own = [str(tokenizer.get(side) or "") for side in ("source_lang", "target_lang")]
    is_another = [
        len(theirs) == 2 and not same_language(theirs, ours) for theirs, ours in zip(own, pair, strict=True)
    ]
    if any(is_another) or (
        all(map(same_language, own, pair.reversed())) and not all(map(same_language, own, pair))
    ):
        raise InputError(f"{name} translates {'-'.join(own)}, not {pair}.")
