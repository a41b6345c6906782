"""What is decided for a GPU, tested on the CPU."""

import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from jhu_robust.engines import get_engine
from jhu_robust.engines.batching import DecoderSize, Shrinking, decoding_bytes, plan_batches
from jhu_robust.engines.jobs import Job, TranslateJob
from jhu_robust.engines.settings import Sampling
from jhu_robust.errors import GpuUnusableError, WorkflowError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.system import System
from jhu_robust.workflow import Budget, Needs
from jhu_robust.workflow.budget import Allocator
from jhu_robust.workflow.gpus import find_gpus, gpus_at_first_use
from tests.engines.conftest import Task
from tests.engines.stock import installed
from tests.faults.tiny_run import TinyRun

NVIDIA_SMI = """\
#!/bin/sh
case "$1" in
-L) cat <<END
GPU 0: NVIDIA A100 (UUID: GPU-computing)
GPU 1: NVIDIA A100 (UUID: GPU-filled)
GPU 2: NVIDIA A100 (UUID: GPU-split)
  MIG 3g.20gb     Device  0: (UUID: MIG-a)
  MIG 3g.20gb     Device  1: (UUID: MIG-b)
GPU 3: NVIDIA A100 (UUID: GPU-desktop)
END
;;
--query-compute-apps=*) echo GPU-computing; echo GPU-desktop; echo "$ALSO_BUSY" | tr , '\\n';;
--query-gpu=uuid,*) printf 'GPU-computing, 2000\\nGPU-filled, 30000\\nGPU-split, [N/A]\\n'
  case "$ALSO_BUSY" in *GPU-desktop*) echo GPU-desktop, 4000;; *) echo GPU-desktop, 600;; esac;;
-q) for used in $SLICES; do
  echo "<mig_device><fb_memory_usage><used>$used MiB</used></fb_memory_usage></mig_device>"
done;;
esac
"""


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    write_lines(tmp_path / "nvidia-smi", [NVIDIA_SMI])
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    gpus_at_first_use.cache_clear()
    yield tmp_path / "nvidia-smi"
    gpus_at_first_use.cache_clear()


def test_busy_gpus_are_left_alone_unless_named_and_slices_count(nvidia_smi, monkeypatch, caplog):
    assert find_gpus() == (["MIG-a", "MIG-b", "GPU-desktop"], ["GPU-computing", "GPU-filled"])
    granted = Allocator(Budget(cores=8)).allocate(dict.fromkeys(range(5), Needs(gpu=True)), [])
    assert [each.gpu for each in granted.values()] == ["MIG-a", "MIG-b", "GPU-desktop"]
    assert "2 busy GPUs are left alone" in caplog.text
    assert get_engine("ctranslate2")._program(Job()).environment["CUDA_VISIBLE_DEVICES"] == "MIG-a"

    monkeypatch.setenv("ALSO_BUSY", "GPU-split,GPU-desktop")
    with pytest.raises(
        WorkflowError, match=r"are busy.*resources.gpus=0.*CUDA_VISIBLE_DEVICES=GPU-computing"
    ):
        Allocator(Budget())
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "GPU-filled")
    assert find_gpus() == (["GPU-filled"], [])


def test_a_busy_slice_leaves_the_others_free(nvidia_smi, monkeypatch):
    monkeypatch.setenv("ALSO_BUSY", "GPU-split")
    monkeypatch.setenv("SLICES", "900 13")
    assert find_gpus().free == ["MIG-b", "GPU-desktop"]


def test_a_second_child_shares_the_gpu_that_the_first_has_made_busy(nvidia_smi, monkeypatch):
    first = get_engine("ctranslate2")._program(Job()).environment["CUDA_VISIBLE_DEVICES"]
    monkeypatch.setenv("ALSO_BUSY", "GPU-split,GPU-desktop")
    assert get_engine("ctranslate2")._program(Job()).environment["CUDA_VISIBLE_DEVICES"] == first != ""


def test_a_driver_that_is_not_running_is_announced(nvidia_smi, caplog):
    nvidia_smi.write_text("#!/bin/sh\nexit 9\n")
    Allocator(Budget())
    assert "This run works on the CPU" in caplog.text
    get_engine("ctranslate2")._program(Job())
    assert "The work runs on the CPU" in caplog.text
    with pytest.raises(WorkflowError, match="driver is not running"):
        Allocator(Budget(gpus=1))


CUDA_13 = ("2.13.0", "13.0", ["sm_75", "sm_80", "sm_90", "sm_120"])


@pytest.mark.parametrize(
    ("build", "driver", "capability", "remedy"),
    [
        (("2.13.0+cpu", None), "580.1", None, "install a CUDA build"),
        (CUDA_13, None, None, "install NVIDIA's driver"),
        (CUDA_13, "550.54", None, "needs driver 580 or newer, not 550.54: update the driver, or .* cu126"),
        (CUDA_13, "580.1", (7, 0), "as old as compute capability 7.0: .* cu126"),
        (("2.13.0", "12.6", ["sm_60", "sm_90"]), "580.1", (12, 0), "as new as"),
        (CUDA_13, "580.1", None, "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_the_remedy_names_the_build_the_driver_or_the_gpu(build, driver, capability, remedy):
    from jhu_robust.engines.sockeye.device import TorchBuild, torch_remedy

    assert re.search(remedy, torch_remedy(TorchBuild(*build), driver, capability))


def test_cublas_is_taken_from_its_wheel(tmp_path, monkeypatch):
    from jhu_robust.engines.ctranslate2.loading import cublas_files

    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    assert cublas_files() == ["libcublasLt.so.12", "libcublas.so.12"]
    for name in cublas_files():
        write_lines(tmp_path / "nvidia/cublas/lib" / name, [])
    assert cublas_files()[1] == str(tmp_path / "nvidia/cublas/lib/libcublas.so.12")


@pytest.mark.parametrize("name", ["general", "rescored"])
def test_torch_decodes_where_ctranslate2_cannot_start_and_says_so_once(
    released_systems, cli, monkeypatch, name
):
    lines, system = "Le chat dort.\nMarie aime le jardin.\n", released_systems / name
    expected = cli("translate", system, "--backend", "sockeye", stdin=lines).stdout
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "99")
    result = cli("translate", system, stdin=lines)
    assert result.stdout == expected
    assert result.stderr.count("Decoding goes through torch instead") == 1
    assert result.stderr.count("cannot use the GPU") == 1


def test_a_backend_that_was_asked_for_is_not_replaced(released_systems, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "99")
    with pytest.raises(GpuUnusableError, match="CTranslate2 sees no GPU"):
        list(System(released_systems / "general", "ctranslate2").translate(["Oui."]))


def test_ctranslate2_gets_large_batches_on_a_gpu():
    from jhu_robust.engines.ctranslate2.worker import plan_translation

    sentences = [["w"] * length for length in range(100, 0, -1) for _ in range(3)]
    on_cpu, on_gpu = (plan_translation(sentences, device, 5) for device in ("cpu", "cuda"))
    assert [each for batch in on_gpu for each in batch] == sentences
    assert (len(on_cpu), len(on_gpu)) == (100, 8)
    assert all(len(batch[0]) < 2 * len(batch[-1]) for batch in on_gpu)


def test_a_batch_has_one_group_and_fits_the_budget_when_padded():
    words = ["a", "bb", "Cc", "dd", "eeeee", "F", "g"]
    planned = plan_batches(words, len, 4, str.islower)
    assert planned == [["eeeee"], ["bb", "dd"], ["a", "g"], ["Cc", "F"]]
    assert Shrinking(print).by_item(lambda batch: list(map(len, batch)), planned, at_once=2) == {
        word: len(word) for word in words
    }


def test_an_ensemble_and_a_wider_beam_take_more_memory():
    base = DecoderSize(6, 512, 32000)
    one = decoding_bytes([base], 5, 30, 60)
    # The keys and values of five hypotheses of 60 tokens in six layers alone take this much.
    assert one > 4 * 5 * 60 * 6 * 2 * 512
    assert 3 * one < decoding_bytes([base] * 4, 5, 30, 60) < 4 * one
    assert decoding_bytes([base], 10, 30, 60) > 1.8 * one


def test_out_of_memory_halves_the_batch_and_keeps_the_order():
    sizes, warnings = [], []

    def compute(batch):
        sizes.append(len(batch))
        if len(batch) > 3:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
        return [2 * each for each in batch]

    shrinking = Shrinking(warnings.append)
    assert [shrinking.map(compute, range(10)) for _ in range(2)] == [list(range(0, 20, 2))] * 2
    assert sizes == [10, 5, 3, 3, 3, 1, 3, 3, 3, 1] and len(warnings) == 1
    for error in (MemoryError(), RuntimeError("another fault")):
        with pytest.raises(type(error)):
            Shrinking(print).map(lambda _, error=error: (_ for _ in ()).throw(error), range(4))


class Parent:
    hears_only_errors = False

    def __init__(self, task):
        self.training_data, self.warnings = lambda _: [task.train], []
        self.warn = self.warnings.append
        self.report = self.send = self.falls_back_to_cpu = lambda *_, **__: None


@pytest.fixture
def as_a_worker(sockeye_in_process):
    """A worker flushes tiny floats to zero, which Hypothesis would refuse in later tests."""
    import torch

    yield
    torch.set_flush_denormal(False)


def test_out_of_memory_in_training_leaves_the_update_as_it_was(as_a_worker, tmp_path, monkeypatch):
    import torch

    from jhu_robust.engines.sockeye import training

    task, whole = Task(tmp_path, installed("sockeye")), training.decoder_states

    def with_little_memory(network, batch, dropout):
        if len(batch.source) > 15:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return whole(network, batch, dropout)

    settings = {"training": {"dropout": 0, "accumulate": 2}, "stopping": {"max_updates": 3}}
    ample = training.train(task.job(tmp_path / "ample", **settings), Parent(task))
    monkeypatch.setattr(training, "decoder_states", with_little_memory)
    short = training.train(task.job(tmp_path / "short", **settings), parent := Parent(task))
    assert short.target_tokens == ample.target_tokens and len(parent.warnings) == 1
    expected, found = (
        task.weights(tmp_path / name / "snapshot/model/params.best") for name in ("ample", "short")
    )
    assert all(np.allclose(found[name], expected[name], atol=1e-4) for name in expected)


@pytest.mark.parametrize("has_bfloat16", [True, False])
def test_a_gpu_trains_in_bfloat16_if_it_has_that_and_without_cudnns_attention(
    as_a_worker, monkeypatch, has_bfloat16
):
    import torch

    from jhu_robust.engines.sockeye import device

    asked = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation: including_emulation or has_bfloat16
    )
    monkeypatch.setattr(device, "_runs_kernels", lambda: True)
    monkeypatch.setattr(torch, "autocast", lambda *_, enabled: asked.append(enabled))
    torch.backends.cuda.enable_cudnn_sdp(True)
    device.mixed_precision(device.choose_device(1, None))
    assert asked == [has_bfloat16] and not torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize(
    ("device", "int8", "offered", "chosen"),
    [
        ("cuda", False, {"float16", "int8_float16"}, "float16"),
        ("cuda", True, {"float16", "int8_float16"}, "int8_float16"),
        ("cuda", False, {"float32"}, "float32"),
        ("cpu", False, {"float16"}, "float32"),
        ("cpu", True, {"int8_float16"}, "int8"),
    ],
)
def test_ctranslate2_takes_half_precision_on_a_gpu_that_has_it(monkeypatch, device, int8, offered, chosen):
    from jhu_robust.engines.ctranslate2.loading import Loader, ctranslate2

    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda _: offered)
    assert Loader(device, 1, int8, "float16").compute_type == chosen


def decoded(action, model, folder, **options):
    """Runs a worker's action in this process, and gives its results and warnings."""
    words = list(stored_lines(model.parent / "text/shared.vocab"))[10:70]
    write_lines(folder / "source", (" ".join(words[start : start + 5]) for start in range(0, 60, 5)))
    job = TranslateJob(models=(model,), source=folder / "source", output=folder / "output", **options)
    action(job, parent := Parent(None))
    return list(job.results()), parent.warnings


@pytest.mark.parametrize("score", [-65504 / 4, float("nan"), -0.5])
def test_ctranslate2_decodes_again_in_float32_if_float16_overflows(
    released_systems, tmp_path, monkeypatch, score
):
    from jhu_robust.engines.ctranslate2 import worker

    model, load = released_systems / "general/ctranslate2", worker._load
    exact, _ = decoded(worker.translate, model, tmp_path)
    result = SimpleNamespace(hypotheses=[["x"] * 4], scores=[score])
    in_half = SimpleNamespace(translate_batch=lambda batch, **_: [result] * len(batch))
    monkeypatch.setattr(worker, "usable_device", lambda: "cuda")
    monkeypatch.setattr(worker.ctranslate2, "get_supported_compute_types", lambda _: {"float16"})
    monkeypatch.setattr(
        worker, "_load", lambda folder, own: in_half if own.half else load(folder, own._replace(device="cpu"))
    )
    found, warnings = decoded(worker.translate, model, tmp_path)
    overflows = score != -0.5
    assert (found == exact, sum("overflows in float16" in each for each in warnings)) == (
        overflows,
        overflows,
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("sampling", [None, Sampling(temperature=0.1)])
def test_torch_decodes_in_bfloat16_with_scores_in_float32_and_does_not_overflow(
    as_a_worker, released_systems, tmp_path, monkeypatch, sampling
):
    import torch

    from jhu_robust.engines.sockeye import beam_search, decoding, device, model_folder

    # These activations lie far beyond float16, and the layer's second matrix scales them back.
    network, vocabularies = model_folder.load(released_systems / "general/models/1", torch.device("cpu"))
    block = network.decoder.layers[0].ff
    for weights, factor in (block.ff1.weight, 2**24), (block.ff1.bias, 2**24), (block.ff2.weight, 2**-24):
        weights.data *= factor
    shutil.copytree(released_systems / "general/text", tmp_path / "text")
    model_folder.save_description(network, vocabularies, model := tmp_path / "model")
    model_folder.save_weights(network, model / "params.best")

    exact, _ = decoded(decoding.translate, model, tmp_path, sampling=sampling)
    monkeypatch.setattr(beam_search, "_MULTIPLY_IN_PLACE", ())
    for module in decoding, device:
        monkeypatch.setattr(module, "uses_bfloat16", lambda *_: True)
    half, _ = decoded(decoding.translate, model, tmp_path, sampling=sampling)
    same = [(a.score, b.score) for (a,), (b,) in zip(exact, half, strict=True) if a.tokens == b.tokens]
    # This model has hardly been trained, so near ties are common.
    assert len(same) >= len(exact) / 2 and all(0 < abs(a - b) < 0.03 for a, b in same)
    assert any(torch.tensor(b).bfloat16().item() != b for _, b in same)


def test_a_run_says_at_once_that_it_works_on_the_cpu_and_stops_if_it_asked_for_gpus(
    cli, tmp_path, monkeypatch
):
    run = TinyRun(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "99")
    endless = "--set=systems.general.training={decay_updates: 1000000, patience: null}"
    with run.start(endless, stderr=subprocess.PIPE) as driver:
        said = next(
            line for line in driver.stderr if b"warning: On this machine" in line or b"done   train" in line
        )
        driver.terminate()
        driver.communicate()
    assert b"cannot use the GPU" in said and b"now running on the CPU" in said
    with run.start(endless, "--set=resources.gpus=1", stderr=subprocess.PIPE) as driver:
        assert b"ask for no GPU" in driver.communicate()[1] and driver.returncode == 1
