"""The steps whose output is a pretrained model's files."""

from jhu_robust.corpus.settings import GeneratedSettings
from jhu_robust.corpus.steps import GenerateCorpus
from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.engines.pretrained.jobs import Prompting
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.languages import Pair
from jhu_robust.recipe.graph.kinds import DEMO_MODEL
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.text.epochs import CorpusUse, EpochSettings
from jhu_robust.training.pretrained import BlankModel, CopyModel, FetchModel
from jhu_robust.training.tuning import Tune
from jhu_robust.workflow import File, Input, Role

_DEMO_PAIRS, _DEMO_UPDATES = 12_000, 1200
_DEMO_TRAINING = TrainingSettings(
    batch_tokens=512,
    learning_rate=0.005,
    schedule="linear",
    warmup=150,
    decay_updates=_DEMO_UPDATES,
    adam_betas=(0.9, 0.98),
    clip_norm=1.0,
    dropout=0.0,
    checkpoint_every=_DEMO_UPDATES // 4,
    keep_best=1,
)


def model_files(options: Pretrained.Options, pair: Pair) -> Input:
    if options.folder:
        files: dict[str, Input] = {file.name: File(file) for file in hub.model_files(options.folder)}
        return CopyModel(f"copy the model {options.folder.name}", files)
    if options.name == DEMO_MODEL:
        return _demo_model(pair)
    assert options.name and options.revision
    name, role = options.name, Role("download a model", options.name)
    return FetchModel(f"download {name}", name, options.revision, options.allow_pickle, role=role)


def _demo_model(pair: Pair) -> Input:
    """It has seen only plain text, as a real one has."""
    name = f"the demo's {pair} model"
    text, held_out = (
        GenerateCorpus(
            f"generate {use} text for {name}", pair, GeneratedSettings(domain="plain", split=split, size=size)
        )
        for use, split, size in (("training", "train", _DEMO_PAIRS), ("validation", "valid", 100))
    )
    training = Tune(
        name=f"pretrain {name}",
        engine=PretrainedEngine.name,
        text=BlankModel(f"make {name}", str(pair), text),
        corpora=(text,),
        validation=(held_out,),
        model=ModelSettings(),
        training=_DEMO_TRAINING,
        stopping=StoppingSettings(),
        sampling=None,
        epochs=EpochSettings(corpora=(CorpusUse(),)),
        pair=str(pair),
        prompting=Prompting(),
        lora_rank=None,
        harden=False,
    )
    return training / "model"
