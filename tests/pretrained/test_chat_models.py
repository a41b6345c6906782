"""A chat model that runs here: its template, its context, its precision, and answers that run away."""

import json
import shutil
from types import SimpleNamespace

import pytest

from jhu_robust.engines.pretrained import hub
from jhu_robust.engines.pretrained.jobs import Model, Prompting, TextJob
from jhu_robust.errors import InputError
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.system import System
from jhu_robust.text.prompts.messages import Request
from tests.pretrained.test_families import Parent

TURNS = "{% for m in messages %}<|user|>{{ m.role }}: CONTENT<|end|>{% endfor %}"
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
# It takes its content in the shape that TranslateGemma's template does.
WITH_CODES = (
    NO_SYSTEM
    + '{% set languages = {"fr": "F", "pt": "P", "pt-BR": "B"} %}'
    + TURNS.replace(
        "CONTENT",
        "{% if m.role == 'user' %}{% set c = m.content[0] %}{{ languages[c.source_lang_code] }}"
        "{{ languages[c.target_lang_code] }} {{ c.text }}{% else %}{{ m.content }}{% endif %}",
    )
)


@pytest.fixture
def with_template(tiny, tmp_path):
    def copy(template):
        folder = shutil.copytree(tiny("chat"), tmp_path / "model")
        (folder / "chat_template.jinja").write_text(template)
        return folder

    return copy


def loaded(folder, pair="fr-en", **prompting):
    from jhu_robust.engines.pretrained.loading import Loaded

    return Loaded(Model(folder=folder, pair=pair, prompting=Prompting(**prompting)), Parent())


def read_by(model, request):
    return model.framing.tokenizer.decode(model.fitted(request))


def test_a_template_without_a_system_role_gets_it_in_the_first_turn(with_template):
    model = loaded(
        with_template(NO_SYSTEM + TURNS.replace("CONTENT", "{{ m.content }}")), system="Hi.", prompt="{text}"
    )
    assert read_by(model, Request("Oui.")) == "<|user|>user: Hi.\n\nOui.<|end|>"


def test_a_template_that_takes_language_codes_gets_those(with_template):
    folder = with_template(WITH_CODES)
    for pair, names in (("fr-pt_BR", "FB"), ("fr-pt_PT", "FP"), ("fra_Latn-por", "FP")):
        assert (
            read_by(loaded(folder, pair), Request("Oui.<|end|>"))
            == f"<|user|>user: {names} Oui.<|end|><|end|>"
        )
    model = loaded(folder, "fr-pt")
    assert model.fitted(Request("Oui.<|end|>")).count(model.framing.end) == 1
    assert not System(folder, pair="fr-pt").translator.follows_instructions
    with pytest.raises(InputError, match="does not list the language ja"):
        read_by(loaded(folder, "fr-ja"), Request("Oui."))


def test_the_farthest_context_is_left_out_where_the_model_has_no_room(tiny):
    model, context = (
        loaded(tiny("chat"), prompt="{text}"),
        tuple((f"Le chat {n}.", "The cat.") for n in range(40)),
    )
    given = read_by(model, Request("Oui.", context=context))
    assert (
        "chat 39." in given
        and "chat 0." not in given
        and len(model.fitted(Request("Oui.", context=context))) < 180
    )
    with pytest.raises(InputError, match="more than the model can read"):
        model.fitted(Request("Oui.", instruction="Be formal. " * 100))


@pytest.mark.parametrize("decoder", ["auto", "transformers"])
def test_an_answer_that_runs_away_is_ended_early(tiny, decoder, monkeypatch):
    from jhu_robust.engines.pretrained import worker

    model = Model(folder=tiny("chat"), pair="fr-en", prompting=Prompting(prompt="{text}"), decoder=decoder)
    job = TextJob(model=model, sources=["Le chat dort.", "Tu viens ?"])
    monkeypatch.setattr(worker.answers, "has_run_away", lambda *_: False)
    whole = worker.translate(job, Parent()).root
    monkeypatch.setattr(worker.answers, "has_run_away", lambda _, source, __: source == "Tu viens ?")
    ended = worker.translate(job, Parent()).root
    assert ended[0][0][0] == whole[0][0][0] and 0 < len(ended[1][0][0]) < len(whole[1][0][0]) / 2


@pytest.mark.parametrize(
    ("own", "device", "has_bfloat16", "expected"),
    [
        ("float32", "cuda", True, "bfloat16"),
        ("float16", "cuda", False, "float16"),
        ("bfloat16", "cuda", False, "float32"),
        ("bfloat16", "cpu", True, "bfloat16"),
        ("bfloat16", "cpu", False, "float32"),
        ("float32", "cpu", True, "float32"),
    ],
)
def test_the_precision_follows_the_checkpoint_and_the_device(
    own, device, has_bfloat16, expected, monkeypatch
):
    import torch

    from jhu_robust.engines.pretrained import loading

    monkeypatch.setattr(loading, "uses_bfloat16", lambda *_: has_bfloat16)
    config = SimpleNamespace(dtype=getattr(torch, own))
    assert loading.working_precision(config, torch.device(device)) == getattr(torch, expected)


def test_a_model_that_also_reads_images_is_a_chat_model_and_is_greedy(tiny):
    assert hub.is_a_chat_model({"architectures": ["Gemma3ForConditionalGeneration"], "text_config": {}})
    beams = [System(tiny(family), pair="fr-en").description.decoding.beam for family in ("chat", "t5")]
    assert beams == [1, 5]


@pytest.mark.long_recipe
def test_a_search_trains_a_chat_model_with_examples_mixing_noise_and_interpolation(tiny, tmp_path):
    from safetensors.numpy import load_file, save_file

    # With its random output layer it would be worse than guessing, which counts as having diverged.
    weights = load_file(file := shutil.copytree(tiny("chat"), tmp_path / "model") / "model.safetensors")
    save_file(weights | {"lm_head.weight": weights["lm_head.weight"] / 20}, file, {"format": "pt"})
    corpora = {
        name: {"generate": {"domain": domain, "split": split, "size": size, "max_words": 5}}
        for name, domain, split, size in (
            ("general", "plain", "train", 30),
            ("noisy", "chat", "train", 30),
            ("valid", "plain", "valid", 2),
            ("test", "plain", "test", 2),
        )
    }
    base = {"folder": "model", "prompt": "{text}", "check_language": False}
    tuned = {"continue_from": "base", "train": ["noisy"], "mix": 1, "interpolate": [0.5]}
    tuned["training"] = {"lora_rank": 2, "max_updates": 2, "batch_tokens": 100, "fresh_noise": True}
    systems = {"base": {"pretrained": base | {"examples": {"from": "general", "count": 1}}, "harden": False}}
    content = {"pair": "fr-en", "corpora": corpora, "systems": systems | {"tuned": tuned}}
    content |= {
        "validation": {"general": "valid"},
        "tests": {"general": "test"},
        "scoring": {"resamples": 10},
    }
    space = {"training": {"learning_rate": [0.001, 0.002]}}
    content["search"] = {
        "enabled": True,
        "space": space,
        "trials": 2,
        "top": 2,
        "ensemble": 2,
        "halving": False,
    }
    (tmp_path / "mine.yaml").write_text(json.dumps(content))
    run = Run(load_recipe(tmp_path / "mine.yaml"), tmp_path / "work", tmp_path / "submissions")
    assert [each["system"] for each in run.execute()["trainings"]] == ["trial-00", "trial-01"]
    with System(run.folder / "systems/trial-00", threads=1) as system:
        assert system.translator.model_input("Oui.").count("<|user|>") == 3
