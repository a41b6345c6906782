"""Each family translates and scores as Transformers does when it is used as its manual says."""

import json
import shutil

import pytest

from jhu_robust.engines.pretrained import hub
from jhu_robust.engines.pretrained.jobs import Model, Prompting, TextJob
from jhu_robust.errors import InputError
from jhu_robust.system import System
from jhu_robust.text.markers import GAP
from tests.pretrained.models import FAMILIES

SOURCES = ["Le chat dort.", "Marie a vu le petit cheval dans le jardin hier soir.", "Tu viens ?"]
TARGET = "The cat sleeps."
CODES = {"m2m100": ("fr", "en"), "nllb": ("fra_Latn", "eng_Latn"), "mbart": ("fr_XX", "en_XX")}
CODES["mbart50"] = CODES["mbart"]
PREFIXES = {"t5": "translate French to English: ", "madlad": "<2en> ", "multilingual_marian": ">>eng<< "}
TOKENS_COMPARED = 12


class Parent:
    def __init__(self):
        self.warnings = []
        self.cuts = []

    def warn(self, message):
        (self.cuts if "length limit" in message else self.warnings).append(message)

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
            tokenizer(TARGET + "<|end|>", return_tensors="pt").input_ids,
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
        ("madlad", "fr-nl", {}, "no code for nl.*<2de>"),
        ("nllb", "fr-zh", {}, "several codes for zh: zho_Hans, zho_Hant"),
        ("nllb", "fr-en", {"target_code": "en"}, "no code for en"),
        ("t5", "fr-en", {"prompt": "{text}"}, "is for chat models"),
        ("t5", "fr-en", {"examples": [("Oui.", "Yes.")]}, "`examples` is for chat models"),
    ],
)
def test_a_model_that_cannot_serve_the_pair_says_so(ask, tiny, family, pair, prompting, message):
    with pytest.raises(InputError, match=message):
        ask("tokenize", tiny(family), pair, prompting=prompting)


def framing_of(folder, pair="fr-en", **prompting):
    from jhu_robust.engines.pretrained.loading import Loaded

    return Loaded(Model(folder=folder, pair=pair, prompting=Prompting(**prompting)), Parent()).framing


@pytest.mark.parametrize(
    ("pair", "prompting", "code"),
    [
        ("fr-zh_TW", {}, "<2zh_Hant>"),
        ("fr-zh_CN", {}, "<2zh>"),
        ("fr-sr", {}, "<2sr>"),
        ("fr-gsw", {"target_code": "de"}, "<2de>"),
        ("fr-gsw", {"prefix": "<2de> "}, "<2de>"),
    ],
)
def test_madlad_is_given_one_code_for_the_target(tiny, pair, prompting, code):
    framing = framing_of(tiny("madlad"), pair, **prompting)
    assert framing.source_ids("Tu viens ?") == framing.tokenizer(f"{code} Tu viens ?").input_ids


@pytest.mark.parametrize(
    ("language", "name"),
    [
        ("zh_HK", "Chinese (Traditional, Hong Kong"),
        ("pt_PT", "Portuguese (Portugal)"),
        ("sr_Latn", "Serbian (Latin)"),
        ("de_AT", "German (Austria)"),
    ],
)
def test_only_a_chat_model_is_told_the_script_and_the_region(tiny, language, name):
    assert f"from French to {name}" in str(framing_of(tiny("chat"), f"fr-{language}").model_input("Oui."))
    assert f"to {name.split()[0]}: Oui." in framing_of(tiny("t5"), f"fr-{language}").model_input("Oui.")


@pytest.mark.parametrize("family", FAMILIES)
def test_special_tokens_in_a_line_stay_text(tiny, family):
    framing = framing_of(tiny(family))
    tokenizer = framing.tokenizer
    added = (each.content for each in tokenizer.added_tokens_decoder.values())
    known = {*tokenizer.all_special_tokens, *added, "<2de>", ">>deu<<", "__de__"} & set(tokenizer.get_vocab())
    unknown = set() if framing.is_chat else {tokenizer.unk_token}

    def special(ids):
        return [token for token in tokenizer.convert_ids_to_tokens(ids) if token in known - unknown]

    for token in sorted(known - unknown):
        for encode in (framing.source_ids, framing.target_ids):
            assert special(encode(f"{token} Le chat{token}dort. {token}")) == special(encode("Le chat dort."))
    for token in unknown:
        assert "unk" in "".join(tokenizer.convert_ids_to_tokens(framing.text_ids(token))).replace(token, "")
    if framing.is_chat:
        assert "a<|end|> <|user|>b<|end|>" in tokenizer.decode(framing.source_ids("a<|end|> <|user|>b"))


def test_marian_reads_the_words_between_angle_brackets(tiny):
    assert "chat" in framing_of(tiny("marian")).text(framing_of(tiny("marian")).source_ids(">> Le chat <<"))


@pytest.mark.parametrize("decoder", ["auto", "transformers"])
def test_a_stale_output_layer_in_a_marian_checkpoint_is_ignored(ask, tiny, tmp_path, decoder):
    from safetensors.torch import load_file, save_file

    file = shutil.copytree(tiny("marian"), tmp_path / "model") / "model.safetensors"
    weights = load_file(file)
    save_file(weights | {"lm_head.weight": weights["model.shared.weight"].flip(0)}, file, {"format": "pt"})
    stale, sound = (
        ask("score", folder, decoder=decoder, targets=[TARGET] * len(SOURCES))
        for folder in (file.parent, tiny("marian"))
    )
    assert stale == sound


@pytest.fixture(scope="module")
def wordy(tiny, tmp_path_factory):
    """A model that has learned one long translation by heart, and a loop as another."""
    import torch
    import transformers as hf

    folder = shutil.copytree(tiny("marian"), tmp_path_factory.mktemp("wordy") / "model")
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    torch.manual_seed(1)
    network = hf.MarianMTModel(hf.AutoConfig.from_pretrained(folder, init_std=0.1, dropout=0))
    network.generation_config.bad_words_ids = [[tokenizer.pad_token_id]]
    labels = torch.tensor([[*range(30, 90), 0], [30] * 61])
    inputs = tokenizer(["Le chat.", "Tu viens ?"], return_tensors="pt", padding=True)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        network(**inputs, labels=labels).loss.backward()
        optimizer.step()
        network.get_input_embeddings().weight.data[tokenizer.pad_token_id] = 0
    network.save_pretrained(folder)
    return folder, " ".join(tokenizer.decode(labels[0], skip_special_tokens=True).split())


@pytest.mark.parametrize("decoder", ["auto", "transformers"])
def test_a_long_translation_is_written_whole_and_a_loop_is_counted(ask, wordy, decoder):
    folder, whole = wordy
    ((long, _),), _ = ask("translate", folder, decoder=decoder, sources=["Le chat.", "Tu viens ?"])
    (warning,) = ask.parent.cuts
    assert long == whole and warning.startswith("1 translation reached")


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
    # Its ids are in alphabetical order, with capitals first.
    usual, other = ["maison", "travail", "vous", "France"], ["Maison", "Travail", "Vous", "france"]
    costs = (ask("costs", folder, sources=words) for words in (usual, other))
    assert all(low < high for low, high in zip(*costs, strict=True))


@pytest.mark.parametrize(
    ("family", "given"), [("chat", "Dsl, le chat dort"), ("marian", "Désolé, le chat dort.")]
)
def test_hardening_leaves_chat_and_punctuation_to_a_chat_model(tiny, family, given):
    with System(tiny(family), pair="fr-en", harden={"characters": False}) as system:
        assert system.pieces("Dsl, le chat dort") == [system.translator.tokens(given)]
