"""The `sh` blocks of the guides, and the `python` blocks of the manual. tests/slurm has one more guide."""

import json
import re
import sys
from functools import cache

import pytest

from jhu_robust.report import read_results
from jhu_robust.system import System
from tests.docs.following import GUIDES, PAGES, ROOT, blocks, follow, run

# These guides train the same first system, which they share through one cache.
shares_a_system = pytest.mark.xdist_group("guides")


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    shared = tmp_path_factory.mktemp("cache")

    @cache
    def in_a_new_folder(guide):
        folder = tmp_path_factory.mktemp(guide)
        (folder / "work").mkdir()
        (folder / "work/cache").symlink_to(shared)
        return folder, follow(guide, folder)

    return in_a_new_folder


def test_every_guide_has_a_test():
    tests = "".join(
        (ROOT / "tests" / file).read_text()
        for file in ("docs/test_examples.py", "docs/test_language_model_guide.py", "slurm/test_guide.py")
    )
    assert set(re.findall(r'follow(?:ed)?\("([\w-]+)"', tests)) == {guide.stem for guide in GUIDES.iterdir()}


@shares_a_system
def test_own_data(followed):
    folder, done = followed("own-data")
    first, results = (read_results(folder / "work" / name) for name in ("first-demo", "noisy-demo"))
    bleu = {(row["system"], row["role"]): row["bleu"] for row in results["validation"]}
    assert results["best"] == "adapted" and bleu["adapted", "general"] >= bleu["general", "general"] - 0.5
    assert bleu["adapted", "in-domain"] > bleu["general", "in-domain"] + 5
    assert first["trainings"][0] == results["trainings"][0]
    assert len(list(folder.glob("work/cache/trainings/*/state.npz"))) == 2
    assert "there is no in-domain test set" in done.stderr


@shares_a_system
@pytest.mark.parametrize("run_name", ["first-demo", "noisy-demo"])
def test_the_system_of_init_keeps_spans_numbers_and_case(followed, run_name):
    kept = ["https://example.org/a?b=1", "@marie_7", "😂", "283", "3", "10:30", "12,50"]
    with System(followed("own-data")[0] / f"work/{run_name}/systems/best", threads=1) as system:
        lines = system.translate(f"Le chat regarde {each} dans le jardin." for each in kept)
        assert [each for each, line in zip(kept, lines, strict=True) if each not in line] == []
        normal, shouted = system.translate(["Le chat dort.", "LE CHAT DORT."])
    assert "cat" in normal and shouted == normal.upper()


@shares_a_system
def test_shared_task(followed):
    folder, done = followed("shared-task")
    assert "my-team.xml: OK, 100 translations by my-team" in done.stdout
    ours, other = (json.loads((folder / f"{name}.jsonl").read_text()) for name in ("my-team", "other-tool"))
    assert ours == other and re.fullmatch(r"<p>.+</p><p>.*<em>.+</em>.*</p>", ours["hypothesis"])


@shares_a_system
def test_compare(followed):
    folder, done = followed("compare")
    assert "TER" in (folder / "table.tex").read_text() and "by-domain" in (folder / "page.html").read_text()
    assert re.search(r"systems.general.decoding.beam +5 +1", done.stdout)


@shares_a_system
def test_terms(followed):
    folder, done = followed("terms")
    assert "tomcat" in (folder / "terms.en").read_text() and "tomcat" not in (folder / "plain.en").read_text()
    assert re.search(r"plain\.en .* 0\.00-0\.00\nterms\.en .* 100\.00-100\.00\n", done.stdout)


@shares_a_system
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(followed, page):
    assert run([sys.executable, "-c", blocks(page, "python")], followed("own-data")[0]).stdout


@pytest.mark.xdist_group("guide to robust models")
def test_robust_model_and_the_translations_in_the_readme(tmp_path):
    said = follow("robust-model", tmp_path).stdout.splitlines()
    assert (tmp_path / "noisy.en").read_text() == (ROOT / "docs/example.en").read_text()
    for row in zip((tmp_path / "noisy.en").read_text().splitlines(), said[:3], said[3:6], strict=True):
        assert f"| {' | '.join(row)} |" in PAGES[0].read_text()
    assert read_results(tmp_path / "work/robust-demo")["trainings"][0]["system"] == "adapted"
    assert "t5-small, hardened" in (tmp_path / "card.html").read_text()


def test_search(tmp_path):
    done = follow("search", tmp_path)
    trials = read_results(tmp_path / "work/search-demo")["search"]["trials"]
    assert len(trials) == 3 and "would run" in done.stdout and "127.0.0.1" in done.stdout + done.stderr
    assert read_results(tmp_path / "work/best-demo")["trainings"]
    assert len(list(tmp_path.glob("work/cache/trainings/*/state.npz"))) == 3


def test_papers(tmp_path):
    assert follow("papers", tmp_path).stdout.count("would run") > 20 and not list(tmp_path.iterdir())
