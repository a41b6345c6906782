"""Training, decoding and scoring. Each engine does its work in a child process."""

from jhu_robust.engines.ctranslate2 import CTranslate2Engine
from jhu_robust.engines.engine import Engine
from jhu_robust.engines.mxnet import MXNetEngine
from jhu_robust.engines.pretrained import PretrainedEngine
from jhu_robust.engines.session import Listener
from jhu_robust.engines.sockeye import SockeyeEngine
from jhu_robust.errors import InputError

__all__ = ["Engine", "Listener", "get_engine"]

_ENGINES = {
    engine.name: engine
    for engine in (SockeyeEngine(), MXNetEngine(), CTranslate2Engine(), PretrainedEngine())
}


def get_engine(name: str) -> Engine:
    """Gives the engine `sockeye`, `mxnet`, `ctranslate2` or `transformers`."""
    if name not in _ENGINES:
        raise InputError(f"There is no engine '{name}'. The engines are: {', '.join(_ENGINES)}.")
    return _ENGINES[name]
