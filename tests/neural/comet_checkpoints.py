"""Runs in COMET's environment: builds tiny random checkpoints, and scores samples with COMET's own `predict`.

python comet_checkpoints.py FOLDER, where FOLDER has `encoder/sentencepiece.bpe.model` and `samples.json`.
"""

import json
import sys
from pathlib import Path

import comet
import pytorch_lightning
import torch
import transformers
from comet.models import ReferencelessRegression, RegressionMetric, UnifiedMetric

folder = Path(sys.argv[1])
encoder = folder / "encoder"
tokenizer = transformers.XLMRobertaTokenizerFast.from_pretrained(encoder)
tokenizer.save_pretrained(encoder)
shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
transformers.XLMRobertaConfig(
    vocab_size=len(tokenizer), max_position_embeddings=130, initializer_range=0.3, **shape
).save_pretrained(encoder)

samples, expected = json.loads((folder / "samples.json").read_text()), {}
# The classes of wmt22-comet-da, wmt20-comet-qe-da and wmt22-cometkiwi-da.
for name, kind, options in [
    ("with-reference", RegressionMetric, {}),
    ("referenceless", ReferencelessRegression, {}),
    ("kiwi", UnifiedMetric, {"input_segments": ["mt", "src"], "word_layer": 2}),
]:
    torch.manual_seed(1)
    model = kind(pretrained_model=str(encoder), load_pretrained_weights=False, hidden_sizes=[16], **options)
    trainer = pytorch_lightning.Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(model)
    trainer.save_checkpoint(checkpoint := folder / name / "checkpoints/model.ckpt")
    pytorch_lightning.core.saving.save_hparams_to_yaml(folder / name / "hparams.yaml", model.hparams)
    own = [
        {key: text for key, text in each.items() if key != "ref" or kind is RegressionMetric}
        for each in samples
    ]
    expected[name] = (
        comet.load_from_checkpoint(str(checkpoint)).predict(own, gpus=0, progress_bar=False).scores
    )
(folder / "expected.json").write_text(json.dumps(expected))
