import lxml.html
import pytest

from jhu_robust.report import read_results, score_table_text
from jhu_robust.report.html import RunReport

pytestmark = pytest.mark.xdist_group("demo")


def test_a_browser_shows_the_scores_curves_counts_and_samples(demo, page):
    page.goto((demo.run_folder / "report.html").as_uri())
    page, results = lxml.html.fromstring(page.content()), read_results(demo.run_folder)
    scores = results["copy_source"] + results["scores"]
    assert page.xpath("//*[@id='scores']//td/*[@class='value']/text()") == [
        f"{s[m]:.1f}" for s in scores for m in ("bleu", "chrf")
    ]
    assert len(page.xpath("//figure/svg")) == 2
    assert "4,000" in page.get_element_by_id("data").text_content()
    assert results["samples"][0]["reference"] in page.text_content()
    assert "generated" in page.find_class("notice")[0].text_content()


def test_the_report_fetches_nothing_and_corpus_text_stays_text(demo):
    results = read_results(demo.run_folder)
    results["samples"][0]["source"] = "<script src='x.js'></script> & co"
    html = RunReport(results).html()
    page = lxml.html.fromstring(html)
    assert results["samples"][0]["source"] in page.text_content()
    assert not page.xpath("//script | //*[@src]")
    assert all(link.startswith(("#", "data:")) for _, _, link, _ in page.iterlinks())
    assert RunReport(results).html() == html


def test_tensorboard_reads_every_checkpoint_of_every_training(demo):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    trainings = read_results(demo.run_folder)["trainings"]
    assert [each["system"] for each in trainings] == ["general", "adapted"]
    for training in trainings:
        events = EventAccumulator(str(demo.run_folder / "tensorboard" / training["system"])).Reload()
        found = [(event.step, event.value) for event in events.Scalars("perplexity/validation")]
        assert found == [(c["updates"], pytest.approx(c["perplexity"])) for c in training["checkpoints"]]
    # Each checkpoint was written as it came, and not all at the end.
    assert len(list(demo.run_folder.glob("tensorboard/general/*"))) > 1


def test_the_spread_over_seeds_is_shown(demo):
    results = read_results(demo.run_folder) | {"seeds": [["general", "adapted"]]}
    one, other = (
        s["bleu"] for s in results["scores"] if s["test"] == "noisy-test" and s["system"] != "ensemble"
    )
    spread = f"{(one + other) / 2:.1f} ± {abs(one - other) / 2**0.5:.1f}"
    assert spread in lxml.html.fromstring(RunReport(results).html()).get_element_by_id("seeds").text_content()
    assert f"{spread} on noisy-test" in score_table_text(results)
