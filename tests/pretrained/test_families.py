"""Each family translates and scores as Transformers does when it is used as its manual says."""

import json
import shutil

import pytest

from jhu_robust.engines.pretrained import hub
from jhu_robust.engines.pretrained.jobs import Model, Prompting, TextJob
from jhu_robust.errors import InputError
from jhu_robust.text.markers import GAP
from tests.pretrained.models import FAMILIES

pytestmark = pytest.mark.xdist_group("pretrained")

SOURCES = ["Le chat dort.", "Marie a vu le petit cheval dans le jardin hier soir.", "Tu viens ?"]
TARGET = "The cat sleeps."
CODES = {"m2m100": ("fr", "en"), "nllb": ("fra_Latn", "eng_Latn"), "mbart": ("fr_XX", "en_XX")}
CODES["mbart50"] = CODES["mbart"]
PREFIXES = {"t5": "translate French to English: ", "multilingual_marian": ">>eng<< "}
TOKENS_COMPARED = 12


class Parent:
    def __init__(self):
        self.warnings = []
        self.warn = self.warnings.append

    def report(self, *_):
        pass

    def falls_back_to_cpu(self, *_):
        pass


@pytest.fixture
def ask():
    """Asks the child's functions in this process, which saves starting one for each family."""
    import torch

    from jhu_robust.engines.pretrained import worker

    def answers(action, folder, pair="fr-en", decoder="auto", prompting=None, **content):
        settings = {"decoder": decoder, "int8": False, "allow_pickle": False, "threads": 1}
        model = Model(folder=folder, pair=pair, prompting=Prompting(**prompting or {}), **settings)
        return getattr(worker, action)(
            TextJob(model=model, **{"sources": SOURCES} | content), answers.parent
        ).root

    answers.parent = Parent()
    yield answers
    torch.set_flush_denormal(False)


def by_the_manual(family, folder, source):
    """The start of its greedy translation, and its loss on TARGET with the number of tokens."""
    import torch
    import transformers as hf

    languages = dict(zip(("src_lang", "tgt_lang"), CODES.get(family, ()), strict=False))
    tokenizer, options = hf.AutoTokenizer.from_pretrained(folder, **languages), {}
    if family == "chat":
        network = hf.AutoModelForCausalLM.from_pretrained(folder)
        messages = [{"role": "user", "content": f"French to English: {source}"}]
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        answer, skipped = (
            tokenizer(TARGET + tokenizer.eos_token, return_tensors="pt").input_ids,
            inputs.input_ids,
        )
        whole, labels = (
            torch.cat([skipped, answer], 1),
            torch.cat([torch.full_like(skipped, -100), answer], 1),
        )
        loss, start = (network(whole, labels=labels).loss.item(), answer.shape[1]), skipped.shape[1]
    else:
        network = hf.AutoModelForSeq2SeqLM.from_pretrained(folder)
        inputs, start = tokenizer(PREFIXES.get(family, "") + source, return_tensors="pt"), 0
        labels = tokenizer(text_target=TARGET, return_tensors="pt").input_ids
        losses = torch.nn.functional.cross_entropy(
            network(**inputs, labels=labels).logits[0], labels[0], reduction="none"
        )
        if languages:
            # The language's code is given, not predicted.
            place = -1 if family == "mbart" else 0
            options["decoder_start_token_id" if family == "mbart" else "forced_bos_token_id"] = int(
                labels[0, place]
            )
            losses = losses[:-1] if family == "mbart" else losses[1:]
        if family == "mbart50":
            begun = torch.cat([torch.tensor([[2]]), labels[:, :-1]], 1)
            logits = network(**inputs, decoder_input_ids=begun).logits[0]
            losses = torch.nn.functional.cross_entropy(logits, labels[0], reduction="none")[1:]
        loss = losses.mean().item(), len(losses)
    written = network.generate(**inputs, **options, max_new_tokens=TOKENS_COMPARED, do_sample=False)[
        0, start:
    ]
    return " ".join(tokenizer.decode(written, skip_special_tokens=True).split()), loss


@pytest.mark.parametrize("decoder", ["auto", "transformers"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_translates_and_scores_as_transformers_does(ask, tiny, family, decoder):
    options = {
        "decoder": decoder,
        "prompting": {"prompt": "{source} to {target}: {text}"} if family == "chat" else {},
    }
    starts, losses = zip(*(by_the_manual(family, tiny(family), source) for source in SOURCES), strict=True)
    ours = [
        " ".join(text.replace(GAP, "").split()) for ((text, _),) in ask("translate", tiny(family), **options)
    ]
    assert all(starts) and [text[: len(start) - 1] for text, start in zip(ours, starts, strict=True)] == [
        start[:-1] for start in starts
    ]
    scored = ask("score", tiny(family), targets=[TARGET] * len(SOURCES), **options)
    assert [count for _, count in scored] == [count for _, count in losses]
    # The converted Marian has no padding token among which to share probability.
    assert [loss for loss, _ in scored] == pytest.approx([loss for loss, _ in losses], abs=0.01)
    assert ask.parent.warnings == []


@pytest.mark.parametrize("decoder", ["auto", "transformers"])
@pytest.mark.parametrize("family", ["nllb", "chat"])
def test_a_beam_gives_ranked_candidates(ask, tiny, family, decoder):
    for ranked in ask("translate", tiny(family), decoder=decoder, beam=3, nbest=2, sources=SOURCES[:1]):
        assert len(ranked) == 2 and 0 < ranked[0][1] <= ranked[1][1]


@pytest.mark.parametrize(
    ("family", "pair", "prompting", "message"),
    [
        ("multilingual_marian", "fr-ja", {}, "no code for ja.*>>deu<<"),
        ("nllb", "fr-zh", {}, "several codes for zh: zho_Hans, zho_Hant"),
        ("nllb", "fr-en", {"target_code": "en"}, "no code for en"),
        ("t5", "fr-en", {"prompt": "{text}"}, "is for chat models"),
        ("chat", "fr-en", {"prompt": "Translate."}, "must have the field {text}"),
    ],
)
def test_a_model_that_cannot_serve_the_pair_says_so(ask, tiny, family, pair, prompting, message):
    with pytest.raises(InputError, match=message):
        ask("tokenize", tiny(family), pair, prompting=prompting)


def test_a_models_own_code_is_never_run(ask, tiny, tmp_path):
    folder = shutil.copytree(tiny("t5"), tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = hub.read_config(folder) | {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="needs code of its own"):
        ask("translate", folder)
    assert not (tmp_path / "ran").exists()


def test_transformers_decodes_what_ctranslate2_cannot_convert_and_says_so(ask, tiny, tmp_path):
    import transformers as hf

    folder = shutil.copytree(tiny("chat"), tmp_path / "model")
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    hf.OlmoForCausalLM(hf.OlmoConfig(vocab_size=400, eos_token_id=0, **shape)).save_pretrained(folder)
    assert (
        len(ask("translate", folder, sources=SOURCES[:1]) + ask("translate", folder, sources=SOURCES[2:]))
        == 2
    )
    (warning,) = ask.parent.warnings
    assert "so Transformers decodes" in warning


def test_the_real_vocabulary_of_opus_mt_is_used(ask, data, tmp_path):
    import transformers as hf

    folder = shutil.copytree(data / "opus-mt/tc-big-fr-en", tmp_path / "model", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    shape = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
    network = hf.MarianMTModel(
        hf.AutoConfig.from_pretrained(folder, encoder_ffn_dim=16, decoder_ffn_dim=16, **shape)
    )
    network.save_pretrained(folder)
    start, _ = by_the_manual("marian", folder, SOURCES[0])
    (((ours, _),),) = ask("translate", folder, sources=SOURCES[:1])
    assert ours.split()[:5] == start.split()[:5] != [] and ask.parent.warnings == []
