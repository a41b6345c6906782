import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import ExportJob, ScoreJob, TranslateJob
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import stored_lines, write_lines
from tests.engines.conftest import MODEL
from tests.engines.stock import needs, run_stock, stock_losses


@pytest.fixture(params=["own", "ctranslate2"])
def decoder(request, task, trained):
    if request.param == "own":
        return task.engine, task.folder / "snapshot/model"
    needs(task.engine, "export")
    return get_engine("ctranslate2"), task.folder / "exported"


def translate(engine, models, lines, folder, listener=None, **options):
    write_lines(folder / "source", lines)
    job = TranslateJob(models=models, source=folder / "source", output=folder / "output", **options)
    engine.translate(job, listener)
    return list(job.results())


def score(engine, model, pairs, folder):
    job = ScoreJob(model=model, pairs=pairs, output=folder / "scores")
    engine.score(job)
    return list(job.results())


def stock_translations(task, models, *options):
    """Left alone, Sockeye 1.18 takes its limits from the longest training sentence, not from the model."""
    if task.engine.name == "mxnet":
        options += ("--max-input-len", MODEL["max_length"] + 1)
    sources = task.valid.source.read_text()
    return run_stock(task.engine, "translate", "-m", *models, *options, stdin=sources).splitlines()


def best(results):
    return [" ".join(hypotheses[0].tokens) for hypotheses in results]


def share_right(translations, sources):
    return sum(t == s.upper() for t, s in zip(translations, sources, strict=True)) / len(sources)


def test_translations_keep_their_order_and_hold_no_reserved_token(task, decoder, tmp_path):
    engine, model = decoder
    sources = list(stored_lines(task.valid.source))
    found = best(
        translate(engine, (model,), [*sources, "", sources[0], "z <unk> </s> a"], tmp_path, threads=2)
    )
    assert share_right(found[:40], sources) >= 0.9
    assert found[40:42] == ["", found[0]]
    assert "<" not in found[42]


def test_nbest_lists_are_ranked_by_the_score_of_the_pair(task, decoder, tmp_path):
    engine, model = decoder
    (hypotheses,) = translate(engine, (model,), ["a b c d"], tmp_path, nbest=3)
    targets, scores = [" ".join(h.tokens) for h in hypotheses], [h.score for h in hypotheses]
    assert (targets[0], len(set(targets)), sorted(scores)) == ("A B C D", 3, scores)
    pairs = task.write("nbest", ["a b c d"] * 3, targets)
    if engine.name == "mxnet":  # Sockeye 1.18's length leaves out the end of sentence
        scores = [h.score * len(h.tokens) / (len(h.tokens) + 1) for h in hypotheses]
    # CTranslate2's search leaves out three reserved tokens, whose share of label smoothing is 0.1 * 3/16.
    assert scores == pytest.approx(score(engine, model, pairs, tmp_path), abs=0.019)


def test_a_pair_that_cannot_be_scored_has_no_number(task, decoder, tmp_path):
    pairs = task.write("scored", ["a b", "", "a b", "a " * 13, "a b"], ["A B", "", "", "A", "K L"])
    right, *unscored, wrong = score(*decoder, pairs, tmp_path)
    assert unscored == [None] * 3
    assert 0 < right < 0.5 < 2 < wrong


def test_long_input_is_refused_not_cut(decoder, tmp_path):
    with pytest.raises(InputError, match="has 13 tokens; the model takes 12"):
        translate(decoder[0], decoder[1:], ["a", "a " * 13], tmp_path)


def test_outputs_that_reach_the_length_limit_are_counted(task, trained, tmp_path):
    # After a few updates on this text, a model writes the same letter for ever.
    endless = task.write("endless", ["a b c d e f g h i j k l"] * 50, [" ".join("A" * 12)] * 50)
    task.run(tmp_path, data=lambda _: [endless], validation=(endless,), stopping={"max_updates": 10})
    decoders = [(task.engine, "snapshot/model")]
    if "export" in task.engine.abilities:
        task.engine.export(ExportJob(model=tmp_path / "snapshot/model", output=tmp_path / "exported"))
        decoders.append((get_engine("ctranslate2"), "exported"))
    sources, greedy = ["a b c", "d e f", "g h i", "j k l"], DecodingSettings(beam=1)
    for engine, model in decoders:
        warnings = []
        listener = SimpleNamespace(report=lambda *_: None, warn=warnings.append)
        translate(engine, (task.folder / model,), sources, tmp_path, listener, decoding=greedy)
        assert warnings == []
        found = translate(engine, (tmp_path / model,), sources, tmp_path, listener, decoding=greedy)
        lengths = [len(hypothesis.tokens) for (hypothesis,) in found]
        (warning,) = warnings
        assert warning.startswith(f"{lengths.count(max(lengths))} translation") and max(lengths) > 6


def test_a_damaged_model_is_named(decoder, tmp_path):
    shutil.copytree(decoder[1], tmp_path / "model")
    max((tmp_path / "model").iterdir(), key=lambda path: path.stat().st_size).write_bytes(b"PK")
    with pytest.raises(EngineError, match=str(tmp_path / "model")):
        translate(decoder[0], (tmp_path / "model",), ["a"], tmp_path)


def test_int8(task, trained, tmp_path):
    needs(task.engine, "export")
    sources = list(stored_lines(task.valid.source))
    model = (task.folder / "exported",)
    exact, quantised = (
        translate(get_engine("ctranslate2"), model, sources, tmp_path, int8=on) for on in (False, True)
    )
    assert share_right(best(quantised), sources) >= 0.9
    assert quantised != exact
    with pytest.raises(EngineError, match="does not offer 'int8'"):
        translate(task.engine, model, sources, tmp_path, int8=True)


def test_an_ensemble_uses_every_member_and_needs_one_vocabulary(task, trained, tmp_path):
    task.run(tmp_path, model={"decoder_layers": 2}, stopping={"max_updates": 1})
    good, weak = task.folder / "snapshot/model", tmp_path / "snapshot/model"
    sources = list(stored_lines(task.valid.source))
    together = translate(task.engine, (weak, good), sources, tmp_path, threads=2)
    assert share_right(best(together), sources) >= 0.8
    # The untrained member takes about half of each token's probability.
    assert all(0.5 < hypotheses[0].score < 1.3 for hypotheses in together)

    vocabulary = json.loads((weak / "vocab.trg.0.json").read_text())
    vocabulary["A"], vocabulary["B"] = vocabulary["B"], vocabulary["A"]
    (weak / "vocab.trg.0.json").write_text(json.dumps(vocabulary))
    with pytest.raises(InputError, match="vocabularies differ"):
        translate(task.engine, (good, weak), ["a"], tmp_path)


@pytest.mark.parametrize(
    "architecture",
    [{"tying": "all", "head_start": True}, {"tying": "target", "norm": "post", "encoder_layers": 2}],
)
def test_stock_sockeye_and_the_export_agree_with_us(task, tmp_path, architecture):
    tokens = [*stored_lines(task.vocabularies.source), *stored_lines(task.vocabularies.target)]
    settings = {"vocabularies": task.write("shared", tokens, tokens), "stopping": {"max_updates": 200}}
    task.run(tmp_path, model=architecture, training={"checkpoint_every": 200}, **settings)
    model, exported = tmp_path / "snapshot/model", tmp_path / "exported"
    decoders = [(task.engine, model)]
    if "export" in task.engine.abilities:
        task.engine.export(ExportJob(model=model, output=exported))
        decoders.append((get_engine("ctranslate2"), exported))
    stock = stock_translations(task, [model], "-b", 1)
    losses = stock_losses(task.engine, model, *task.valid)
    sources, greedy = list(stored_lines(task.valid.source)), DecodingSettings(beam=1)
    for engine, folder in decoders:
        assert score(engine, folder, task.valid, tmp_path) == pytest.approx(losses, abs=2e-4)
        ours = best(translate(engine, (folder,), sources, tmp_path, decoding=greedy))
        for source, own, theirs in zip(sources, ours, stock, strict=True):
            # Sockeye 3 cuts an output that runs on sooner than we do.
            assert own == theirs or (len(theirs) == len(source) and own.startswith(theirs))


def test_an_ensembles_beam_is_that_of_stock_sockeye(task, trained, tmp_path):
    task.run(tmp_path, model={"decoder_layers": 2, "norm": "post"}, stopping={"max_updates": 150})
    models = (task.folder / "snapshot/model", tmp_path / "snapshot/model")
    options = ["-b", 3, "--nbest-size", 3, "--length-penalty-alpha", 0.7]
    options += ["--prevent-unk", "--max-output-length", 99] * (task.engine.name == "sockeye")
    stock = stock_translations(task, models, *options)
    decoding = DecodingSettings(beam=3, length_penalty=0.7)
    ours = translate(
        task.engine, models, stored_lines(task.valid.source), tmp_path, decoding=decoding, nbest=3
    )
    for own, theirs in zip(ours, map(json.loads, stock), strict=True):
        assert [" ".join(hypothesis.tokens) for hypothesis in own] == theirs["translations"]
        assert [each.score for each in own] == pytest.approx(np.ravel(theirs["scores"]), abs=1e-4)


def test_a_beam_wider_than_the_vocabulary(task, trained, tmp_path):
    wide = DecodingSettings(beam=40)
    assert best(
        translate(task.engine, (task.folder / "snapshot/model",), ["a b c"], tmp_path, decoding=wide)
    ) == ["A B C"]
