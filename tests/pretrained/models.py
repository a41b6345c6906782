"""Tiny random models in the layouts of the real families, with tokenizers learned from generated text."""

import json

import sentencepiece

from jhu_robust.corpus.demo import generate
from jhu_robust.languages import Pair

TEXT = [side for pair in generate(Pair("fr", "en"), "plain", "train", 300) for side in pair]
SHAPE = {
    "d_model": 32,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_ffn_dim": 32,
    "decoder_ffn_dim": 32,
}
SHAPE |= {
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "init_std": 0.5,
    # Just enough for the longest piece of input. A random model writes until it has no position left.
    "max_position_embeddings": 208,
    "scale_embedding": True,
}
CHAT_TEMPLATE = (
    "{% for m in messages %}<|user|>{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)


def pieces(folder, name, **options):
    with (folder / name).open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(TEXT), model_writer=file, vocab_size=200, minloglevel=2, **options
        )
    model = sentencepiece.SentencePieceProcessor(model_file=str(folder / name))
    return [model.id_to_piece(n) for n in range(len(model))]


def vocabulary(folder, tokens):
    (folder / "vocab.json").write_text(
        json.dumps({token: n for n, token in enumerate(dict.fromkeys(tokens))})
    )
    return str(folder / "vocab.json")


def t5(folder, hf, codes=()):
    pieces(folder, "spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1, user_defined_symbols=list(codes))
    tokenizer = hf.T5Tokenizer.from_pretrained(folder, extra_ids=0)
    shape = {
        "d_model": 32,
        "d_kv": 16,
        "d_ff": 32,
        "num_layers": 1,
        "num_heads": 2,
        "initializer_factor": 4.0,
    }
    return tokenizer, hf.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **shape)


def madlad(folder, hf):
    return t5(folder, hf, ["<2de>", "<2en>", "<2NL>", "<2sh>", "<2sr>", "<2zh>", "<2zh_Hant>"])


def marian(folder, hf, codes=()):
    tokens = pieces(folder, "source.spm") + pieces(folder, "target.spm")
    words = vocabulary(folder, ["</s>", "<unk>", *tokens[3:], *codes, "<pad>"])
    languages = {"source_lang": "fr", "target_lang": "gem" if codes else "en"}
    tokenizer = hf.MarianTokenizer(str(folder / "source.spm"), str(folder / "target.spm"), words, **languages)
    pad = tokenizer.pad_token_id
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0, "forced_eos_token_id": None}
    return tokenizer, hf.MarianConfig(vocab_size=len(tokenizer), **ids, **SHAPE)


def multilingual_marian(folder, hf):
    return marian(folder, hf, [">>deu<<", ">>eng<<"])


def m2m100(folder, hf):
    words = vocabulary(
        folder, ["<s>", "<pad>", "</s>", "<unk>", *pieces(folder, "sentencepiece.bpe.model")[3:]]
    )
    tokenizer = hf.M2M100Tokenizer(words, str(folder / "sentencepiece.bpe.model"))
    tokenizer.add_special_tokens({"extra_special_tokens": list(tokenizer.lang_token_to_id)})
    size = max(tokenizer.lang_token_to_id.values()) + 1 + tokenizer.num_madeup_words
    return tokenizer, hf.M2M100Config(vocab_size=size, **SHAPE)


def nllb(folder, hf):
    pieces(folder, "sentencepiece.bpe.model", model_type="bpe")
    codes = ["eng_Latn", "fra_Latn", "zho_Hans", "zho_Hant"]
    tokenizer = hf.NllbTokenizer.from_pretrained(folder, extra_special_tokens=codes)
    return tokenizer, hf.M2M100Config(vocab_size=len(tokenizer), **SHAPE)


def mbart(folder, hf, kind="MBartTokenizer"):
    pieces(folder, "sentencepiece.bpe.model")
    tokenizer = getattr(hf, kind).from_pretrained(folder)
    ids = {"decoder_start_token_id": 2, "forced_eos_token_id": None}
    return tokenizer, hf.MBartConfig(vocab_size=len(tokenizer), **ids, **SHAPE)


def mbart50(folder, hf):
    return mbart(folder, hf, "MBart50Tokenizer")


def chat(folder, hf):
    import tokenizers

    learner = tokenizers.ByteLevelBPETokenizer()
    special = ["<|text|>", "<|user|>", "<|assistant|>", "<|end|>"]
    learner.train_from_iterator(TEXT, vocab_size=400, special_tokens=special, show_progress=False)
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(learner.to_str()),
        **dict.fromkeys(("bos_token", "eos_token", "unk_token"), special[0]),
        chat_template=CHAT_TEMPLATE,
    )
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    return tokenizer, hf.LlamaConfig(
        vocab_size=len(tokenizer),
        max_position_embeddings=200,
        initializer_range=0.5,
        eos_token_id=[0, 3],
        **shape,
    )


FAMILIES = {
    each.__name__: each
    for each in (t5, madlad, marian, multilingual_marian, m2m100, nllb, mbart, mbart50, chat)
}


def build(family, folder):
    import torch
    import transformers as hf

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer, config = FAMILIES[family](folder, hf)
    torch.manual_seed(1)
    network = (
        hf.AutoModelForSeq2SeqLM if config.is_encoder_decoder else hf.AutoModelForCausalLM
    ).from_config(config)
    if config.model_type == "marian":
        # As in OPUS-MT, whose decoder starts from zeros and never writes the padding.
        network.get_input_embeddings().weight.data[config.pad_token_id] = 0
        network.generation_config.bad_words_ids = [[config.pad_token_id]]
    if family == "m2m100":
        # A quarter of its tiny vocabulary are codes, which a trained model would not write.
        network.get_input_embeddings().weight.data[min(tokenizer.lang_token_to_id.values()) :] *= 0.3
    tokenizer.save_pretrained(folder)
    network.save_pretrained(folder)
    return folder
