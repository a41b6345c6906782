import lxml.html
import pytest

from jhu_robust.report import read_results
from jhu_robust.report.html import render_report

pytestmark = pytest.mark.xdist_group("demo")


def test_a_browser_shows_the_scores_curves_counts_and_samples(demo, page):
    page.goto((demo.run_folder / "report.html").as_uri())
    page, results = lxml.html.fromstring(page.content()), read_results(demo.run_folder)
    scores = results["copy_source"] + results["scores"]
    assert page.xpath("//*[@id='scores']//td/b/text()") == [
        f"{s[m]:.1f}" for s in scores for m in ("bleu", "chrf")
    ]
    assert len(page.xpath("//figure/svg")) == 2
    assert "4,000" in page.get_element_by_id("data").text_content()
    assert results["samples"][0]["reference"] in page.text_content()
    assert "generated" in page.find_class("notice")[0].text_content()


def test_the_report_fetches_nothing_and_corpus_text_stays_text(demo):
    results = read_results(demo.run_folder)
    results["samples"][0]["source"] = "<script src='x.js'></script> & co"
    html = render_report(results)
    page = lxml.html.fromstring(html)
    assert results["samples"][0]["source"] in page.text_content()
    assert not page.xpath("//script | //*[@src]")
    assert all(link.startswith(("#", "data:")) for _, _, link, _ in page.iterlinks())
    assert render_report(results) == html
