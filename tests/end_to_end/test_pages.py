"""The pages say only what happened. They are drawn from a release's stored runs, so nothing is trained."""

import csv
import json
import re
import shutil
import threading

import pytest

from jhu_robust import System, compare_runs, read_results, robustness_card
from jhu_robust.evaluation.results import share_in_words, trade_offs
from jhu_robust.files import write_json
from jhu_robust.report import score_table_text
from jhu_robust.report.card import CardPage
from jhu_robust.report.html import RunReport
from jhu_robust.report.search_tables import stage_1_exhibits
from jhu_robust.search.dashboard import dashboard_server
from tests.end_to_end.searching import fetch, studies
from tests.latex import require_compiling
from tests.release import stored

MARKUP = "<img src=x>"


def unpacked(name, folder, release=stored.RELEASES[1]):
    return stored.unpack(release, name, folder) / f"work/{name}-demo"


def edit(file, change):
    content = json.loads(file.read_text())
    change(content)
    write_json(file, content)


def shown(page, html, folder):
    (folder / "page.html").write_text(html)
    page.goto((folder / "page.html").as_uri())


def test_the_dashboard_opens_before_its_search_and_then_names_the_winner(page, tmp_path):
    run, work = unpacked("search", tmp_path / "stored"), tmp_path / MARKUP
    finished = {each.number: each.value for each in studies(run)[-1].trials if each.state.name == "COMPLETE"}
    edit(run / "results.json", lambda results: results.update(best="trial-02-adapted"))
    with dashboard_server(work, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        page.goto(address)
        assert page.inner_text("h1") == "Waiting for a search" and str(work) in page.inner_text("p")
        run.parent.rename(work)
        page.get_by_text("trial-02-adapted has won search-demo (2)").first.wait_for()
        best = max(finished, key=finished.get)
        page.get_by_text(f"Best Trial (number={best}) by validation BLEU after stage 1").wait_for()
        listed = sorted(fetch(f"{address}api/studies")["study_summaries"], key=lambda each: -each["study_id"])
        assert [each["study_name"].partition(":")[0] for each in listed] == [
            *("trial-02-adapted has won search-demo (2)", "Early scores", "search-demo", "Early scores")
        ]
        page.goto("about:blank")
        server.shutdown()


@pytest.fixture
def search_and_plain(tmp_path):
    """A search, and a run without one that has trained its templates at a rate of 0.007."""
    search = unpacked("search", tmp_path)
    plain = shutil.copytree(search, tmp_path / "plain")

    def without_search(started):
        started["recipe"]["search"]["enabled"] = False
        for system in started["recipe"]["systems"].values():
            system["training"]["learning_rate"] = 0.007

    def renamed(results):
        names = {"trial-01": "general", "trial-01-adapted": "adapted"}
        results["scores"] = [
            s | {"system": names[s["system"]]} for s in results["scores"] if s["system"] in names
        ]
        results["best"] = "adapted"

    edit(plain / "recipe.json", without_search)
    edit(plain / "results.json", renamed)
    return search, plain


@pytest.mark.parametrize(
    ("best", "rates"),
    [
        ("trial-02-adapted", {"trial-02-adapted / adapted": 0.02, "trial-02 / general": 0.02}),
        ("trial-01", {"trial-01 / adapted": 0.04, "trial-01 / general": 0.04}),
        (
            "ensemble",
            {"trial-01-adapted / adapted": 0.04, "trial-01 / general": 0.04}
            | {"trial-02-adapted / adapted": 0.02, "trial-02 / general": 0.02},
        ),
    ],
)
def test_a_search_is_compared_by_the_settings_of_its_trials(search_and_plain, best, rates):
    search, plain = search_and_plain
    edit(search / "results.json", lambda results: results.update(best=best))
    changed = {each["key"]: each["values"] for each in compare_runs(search, plain)["settings"]}
    assert {key: values for key, values in changed.items() if "learning_rate" in key} == {
        f"systems.({names}).training.learning_rate": [rate, 0.007] for names, rate in rates.items()
    }
    assert changed["search.enabled"] == [True, False]


def test_trials_of_one_name_may_differ_and_unknown_settings_are_not_guessed(tmp_path):
    search, oldest = (
        unpacked("search", tmp_path / "a"),
        unpacked("search", tmp_path / "b", stored.RELEASES[0]),
    )
    changed = {e["key"]: e["values"] for e in compare_runs(search, search / "earlier-studies/1")["settings"]}
    assert changed["systems.trial-01.decoding.beam"] == [2, 1]
    assert not [key for key in changed if key.startswith(("systems.general", "systems.adapted"))]
    changed = {each["key"]: each["values"] for each in compare_runs(search, oldest)["settings"]}
    assert "did not record" in changed["systems.trial-01"][1]


def test_the_card_opens_with_its_findings_worst_first_and_shows_each(page, tmp_path):
    """The system copies, but says nothing to a shout and drops what is not ASCII."""
    lines = [f"Here the {MARKUP} sleeps under table number {number}." for number in range(40)]
    system = System(r"cmd:sed -e '/^[^a-z]*$/s/.*//' -e 's/[^ -~]//g'", pair="fr-en", harden=False)
    card = robustness_card({MARKUP: system}, [(line, line) for line in lines])
    shown(page, CardPage(card).html(), tmp_path)
    assert page.locator("h2").all_inner_texts()[:2] == [f"Findings for {MARKUP}", "Scores under noise"]
    texts = page.locator("#card-findings li > p").all_inner_texts()
    assert texts[:2] == [
        "With upper case, BLEU, ignoring case, falls by 100%, from 100.0 to 0.0 (p = 0.001).",
        "With upper case, the output is empty in 40 of 40 segments, against 0 of 40 clean ones.",
    ]
    losses = [int(share) for share in re.findall(r"falls by (\d+)%", " ".join(texts))]
    assert losses == sorted(losses, reverse=True) and page.locator(".example").count() == len(texts)
    assert "No significant loss of BLEU was found with: lower case" in page.inner_text(".remarks")
    assert page.locator("img").count() == 0

    swapped = page.locator("#card-findings li", has_text="swapped letters")
    source, translation, clean, *_ = swapped.locator("td").all_inner_texts()
    line = int(swapped.locator("small").inner_text().split()[1])
    assert source == translation != clean == lines[line - 1] and sorted(source) == sorted(clean)
    assert swapped.locator("mark").all_inner_texts() == [w for w in source.split() if w not in clean.split()]
    source, translation, *_ = page.locator("li", has_text="loses or damages").locator("td").all_inner_texts()
    assert translation.isascii() and not source.isascii()

    rows = page.locator("#card-scores th.name").all_inner_texts()
    assert rows[-3:] == [f"{text}, ignoring case" for text in ("clean", "upper case", "lower case")]
    assert texts[0] in CardPage(card).text() and lines[0].upper() in CardPage(card).text()


def test_a_fault_that_clean_text_has_nearly_as_often_is_not_blamed_on_a_noise(released_systems):
    card = read_results(released_systems.parent)["card"]
    for row, count in zip(card["systems"][0]["conditions"], [7, *[9] * 20], strict=False):
        row |= {"segments": 60, "looping": count}
    assert "Even on clean text, the output loops in 7 of 60 segments." in CardPage(card).text()


def test_a_stored_report_keeps_its_names_on_a_phone_and_its_exports_say_what_it_does(page, tmp_path):
    results = read_results(unpacked("robust", tmp_path))
    report = RunReport(results)
    page.set_viewport_size({"width": 360, "height": 700})
    shown(page, report.html(), tmp_path)
    assert page.evaluate("[...document.querySelectorAll('.scroll')].map(box => box.scrollLeft = 999).length")
    assert page.evaluate("document.querySelector('.scroll').scrollLeft") > 100
    edges = "names => names.map(name => name.getBoundingClientRect()).map(box => [box.left, box.right])"
    assert all(0 <= left < right < 200 for left, right in page.locator("th.name").evaluate_all(edges))
    assert "was not tested" in page.inner_text(".remarks") and page.locator(".example").count() == 0

    report.scores.write(tmp_path)
    latex, row = (tmp_path / "scores.tex").read_text(), results["scores"][0]
    for text in (
        f"{results['best']} (chosen)",
        "in-domain",
        "tok:intl",
        "{:.1f}--{:.1f}".format(*row["bleu_ci"]),
    ):
        assert text in latex
    with (tmp_path / "scores.csv").open() as stream:
        records = {(each["system"], each["test"]): each for each in csv.DictReader(stream)}
    assert {system for (system, _), each in records.items() if each["chosen"] == "1"} == {results["best"]}
    for row in results["scores"]:
        record = records[row["system"], row["test"]]
        assert [float(record["ter_low"]), float(record["ter_high"])] == row["ter_ci"]
        assert (record["chrf_p"], record["chrf_signature"]) == (
            str(row["chrf_p"] or ""),
            row["chrf_signature"],
        )


def test_the_table_of_trials_names_only_the_stops_that_occurred(tmp_path):
    results = read_results(unpacked("search", tmp_path))
    results["search"]["rungs"] = [1, 2, 3, 4]
    table = next(stage_1_exhibits(results))
    table.write(tmp_path)
    assert "stopped at checkpoint 2, and" in table.caption
    latex = (tmp_path / "stage-1.tex").read_text()
    assert r"learning rate\\\scriptsize training" in latex and "tok:intl" in latex
    require_compiling([tmp_path / "stage-1.tex"], tmp_path)


@pytest.mark.parametrize(
    ("fields", "remark"),
    [
        ({"bleu_below": ["general"]}, ""),
        ({"bleu_below": ["student"], "bleu_p": 0.001}, " (not significant)"),
        ({"bleu_below": [], "segments": 6}, " (not tested)"),
        ({"bleu_p": 0.001}, ""),
        ({"bleu_p": 0.4}, " (not significant)"),
    ],
)
def test_only_a_significant_loss_is_a_warning(released_systems, fields, remark):
    results = read_results(released_systems.parent) | {"baseline": "general"}
    for row in results["scores"]:
        change = (row["system"] == "adapted") * (5 if row["role"] == "in-domain" else -1)
        row |= {"bleu": 20 + change, "segments": 100} | (fields if change else {})
    results["trade_offs"] = trade_offs(results["scores"], {"adapted": "general"})
    (note,) = re.findall(r"(?m)^.*Against general.*", score_table_text(results))
    assert re.search(rf"loses 1\.0 on \S+{re.escape(remark)}\.$", note)
    assert note.startswith("!") == (not remark)


@pytest.mark.parametrize(
    ("share", "words"),
    [(1, ""), (0.25, "; interpolated, with 25% of stage 2"), (0, "; it kept the weights of stage 1")],
)
def test_a_system_is_called_interpolated_only_if_it_is(share, words):
    assert share_in_words(share) == words
