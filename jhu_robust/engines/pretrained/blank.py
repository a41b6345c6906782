"""A tiny, untrained model in the layout of OPUS-MT. The demo trains one, and so needs no download."""

import shutil

import sentencepiece
import torch
import transformers

from jhu_robust.engines.child import Parent
from jhu_robust.engines.pretrained.jobs import BLANK_MODEL, BLANK_VOCABULARY, BlankJob
from jhu_robust.files import stored_lines, write_json
from jhu_robust.languages import Pair


def blank(job: BlankJob, parent: Parent) -> None:
    folder, pair = job.output, Pair.parse(job.pair)
    with (folder / "source.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(line for path in job.text for line in stored_lines(path)),
            model_writer=file,
            vocab_size=BLANK_VOCABULARY,
            hard_vocab_limit=False,
            character_coverage=1.0,
            num_threads=1,
            minloglevel=2,
        )
    shutil.copyfile(folder / "source.spm", folder / "target.spm")
    learned = sentencepiece.SentencePieceProcessor(model_file=str(folder / "source.spm"))
    pieces = dict.fromkeys(["</s>", "<unk>", *map(learned.id_to_piece, range(len(learned))), "<pad>"])
    write_json(folder / "vocab.json", {piece: number for number, piece in enumerate(pieces)})
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = transformers.MarianTokenizer(*files, source_lang=pair.source, target_lang=pair.target)
    padding, shape = tokenizer.pad_token_id, BLANK_MODEL
    config = transformers.MarianConfig(
        vocab_size=len(tokenizer),
        d_model=shape.size,
        encoder_layers=shape.encoder_layers,
        decoder_layers=shape.decoder_layers,
        **dict.fromkeys(("encoder_ffn_dim", "decoder_ffn_dim"), shape.feed_forward),
        **dict.fromkeys(("encoder_attention_heads", "decoder_attention_heads"), shape.heads),
        **dict.fromkeys(("pad_token_id", "decoder_start_token_id"), padding),
        eos_token_id=0,
        forced_eos_token_id=0,
        activation_function="relu",
        scale_embedding=True,
        init_std=0.06,
    )
    torch.manual_seed(1)
    network = transformers.MarianMTModel(config)
    network.generation_config.bad_words_ids = [[padding]]
    tokenizer.save_pretrained(folder)
    network.save_pretrained(folder)
