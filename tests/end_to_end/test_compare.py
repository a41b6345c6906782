"""The comparison page of two systems, in a real browser."""

import csv
import json

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from tests.latex import require_compiling

pytestmark = pytest.mark.xdist_group("compare")

MARKUP = '</script><img src=x onerror="document.title=1"> & co'


def compared(cli, folder, pair, sources, references, first, second, *options):
    for name, lines in ("source", sources), ("reference", references), ("base", first), ("tuned", second):
        write_lines(folder / f"{name}.txt", lines)
    write_lines(folder / "domains.txt", ("social" if line % 4 else "news" for line in range(len(sources))))
    files = [
        "base.txt",
        "tuned.txt",
        "--ref",
        "reference.txt",
        "--source",
        "source.txt",
        "--domains",
        "domains.txt",
    ]
    said = cli("compare", *files, "--pair", pair, *options, "-o", "page.html", cwd=folder)
    return said.stdout, (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def french(cli, tmp_path_factory):
    """5,000 segments. The first system never writes "the", and the second spoils line 7."""
    sources, references = map(list, zip(*generate(Pair("fr", "en"), "plain", "train", 5000), strict=True))
    first, second = [text.replace(" the ", " zis ") for text in references], list(references)
    second[6] = MARKUP
    said, address = compared(
        cli, tmp_path_factory.mktemp("french"), "fr-en", sources, references, first, second
    )
    return said, address, references


def lines_shown(page):
    return [int(text.split()[1]) for text in page.locator(".segment > small").all_inner_texts()]


def test_the_page_gives_the_verdict_and_fetches_nothing(french, page, tmp_path):
    said, address, _ = french
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    assert (
        page.inner_text("#verdict") == "tuned is significantly better by BLEU, chrF."
        and page.inner_text("#verdict") in said
    )
    assert page.inner_text("#count") == "5,000 of 5,000 segments." and lines_shown(page) == list(range(1, 51))
    assert page.locator("#by-domain th.name").all_inner_texts() == ["domain", "news", "social"]
    assert MARKUP in page.locator(".segment").nth(6).inner_text() and requests == [address]
    for link in page.locator(".downloads a").all():
        with page.expect_download() as download:
            link.click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
        page.wait_for_timeout(120)  # Chromium drops downloads that come faster than ten a second.
    assert len(list(tmp_path.glob("*.csv"))) == page.locator("table").count()
    require_compiling(sorted(tmp_path.glob("*.tex")), tmp_path)


def test_segments_can_be_sorted_filtered_and_searched(french, page, tmp_path):
    _, address, references = french
    page.goto(address)
    page.click("#next")
    assert lines_shown(page)[0] == 51
    page.select_option("#order", "a")
    assert lines_shown(page)[0] == 7
    page.select_option("#outcome", "a")
    assert lines_shown(page) == [7]

    page.select_option("#order", "line")
    page.select_option("#outcome", "b")
    page.click("#words-b button >> nth=0")
    changed = [line for line, text in enumerate(references, 1) if " the " in text and line != 7]
    assert page.inner_text("#any-word").startswith("Only “the”") and lines_shown(page) == changed[:50]
    first = page.locator(".segment").first
    assert set(first.locator("mark.other").all_inner_texts()) == {"zis"}
    assert set(first.locator("mark.right").all_inner_texts()) == {"the"}
    assert set(page.locator(".segment mark.found").all_inner_texts()) == {"the"}
    assert [title.split()[0] for title in first.locator("dt").all_inner_texts()[2:]] == ["base", "tuned"]
    assert page.locator("#outcome option:checked").inner_text() == "tuned scores better"
    page.click("#next")
    page.click("#to-segments")
    page.reload()
    assert page.input_value("#outcome") == "b" and lines_shown(page) == changed[50:100]
    page.click("#any-word")

    page.select_option("#group", label="domain: news")
    page.fill("#search", "ZIS ")
    in_news = [line for line, text in enumerate(references, 1) if " the " in text and line % 4 == 1]
    page.reload()
    assert lines_shown(page) == in_news[:50]
    assert set(page.locator(".segment mark.found").all_inner_texts()) == {"zis"}
    with page.expect_download() as download:
        page.click("#export")
    with download.value.path().open(encoding="utf-8-sig") as stream:
        assert [int(row["line"]) for row in csv.DictReader(stream)] == in_news


def test_japanese_on_a_phone(cli, kytea, page, tmp_path):
    sources, references = map(list, zip(*generate(Pair("en", "ja"), "plain", "test", 60), strict=True))
    references[0] = "とても長い文です。" * 30
    first = [text.replace("を", "ヲ") for text in references]
    _, address = compared(
        cli, tmp_path, "en-ja", sources, references, first, references, "--kytea", kytea.model
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.inner_text("#words-b button >> nth=0") == "を"
    page.fill("#search", "ｦ")
    assert lines_shown(page) == [line for line, text in enumerate(first, 1) if "ヲ" in text]
    assert set(page.locator("dd[lang=ja] mark.other").all_inner_texts()) == {"ヲ"}
    assert set(page.locator(".segment mark.found").all_inner_texts()) == {"ヲ"}


def test_the_segments_are_downloaded_safe_for_a_spreadsheet_and_exact_for_a_script(cli, page, tmp_path):
    texts = ["@user3 said so", '=1+1, "she" said', MARKUP]
    write_lines(tmp_path / "second.txt", ["+1 for that", "other words", "a tag"])
    _, address = compared(cli, tmp_path, "fr-en", texts, texts, texts, texts[::-1], "--ref", "second.txt")
    page.goto(f"{address}#outcome=gone&page=9")
    saved = []
    for button in "#export", "#export-exact":
        with page.expect_download() as download:
            page.click(button)
        saved.append(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    rows, records = list(csv.DictReader(saved[0])), list(map(json.loads, saved[1]))
    assert [row["base"] for row in rows] == [f"'{texts[0]}", f"'{texts[1]}", MARKUP]
    assert [rows[0][key] for key in ("domain", "reference 2", "chrf base")] == ["news", "'+1 for that", "100"]
    assert [each["translations"]["base"] for each in records] == texts == [each["source"] for each in records]
    assert (records[0]["domain"], records[0]["references"]) == ("news", [texts[0], "+1 for that"])
    assert records[0]["scores"]["chrf"]["base"] == 100


def test_equal_outputs_have_no_winner_and_three_are_refused(cli, tmp_path):
    lines = [f"This is line {number}." for number in range(30)]
    said, _ = compared(cli, tmp_path, "fr-en", lines, lines, lines, lines)
    assert "The difference is not significant by BLEU, chrF." in said
    three = ["base.txt", "tuned.txt", "source.txt", "--ref", "reference.txt", "--pair", "fr-en"]
    assert "needs two systems, but there are 3" in cli("compare", *three, cwd=tmp_path, fails=True).stderr


def test_wmt24_by_domain_as_a_table_for_a_paper(cli, data, tmp_path):
    from sacrebleu import corpus_chrf

    from jhu_robust.corpus import read_lines

    folder = data / "wmt24"
    files = [
        folder / "GPT-4.de.gz",
        folder / "MSLC.de.gz",
        "--ref",
        folder / "en-de.refA.txt",
        "--pair",
        "en-de",
    ]
    options = ["--by", "domain", "--domains", folder / "en-de.docs", "--json", "-o", "t.tex", "-o", "t.csv"]
    row, _ = json.loads(cli("score", *files, *options, cwd=tmp_path).stdout)
    assert {name: own["segments"] for name, own in row["by"].items()} == {
        "literary": 206,
        "news": 149,
        "social": 531,
        "speech": 111,
    }
    texts = zip(
        *(read_lines(folder / name) for name in ("en-de.docs", "GPT-4.de.gz", "en-de.refA.txt")), strict=True
    )
    _, translations, references = zip(*(each for each in texts if each[0].startswith("social")), strict=True)
    assert row["by"]["social"]["chrf"] == pytest.approx(corpus_chrf(translations, [references]).score)
    assert rf"\textbf{{{row['by']['social']['chrf']:.1f}}}" in (tmp_path / "t.tex").read_text()
    assert f"GPT-4,domain,social,531,chrf,{row['by']['social']['chrf']}," in (tmp_path / "t.csv").read_text()
    require_compiling([tmp_path / "t.tex"], tmp_path)


def test_a_few_segments_or_resamples_prove_nothing(cli, tmp_path):
    references = [target for _, target in generate(Pair("fr", "en"), "plain", "test", 3)]
    write_lines(tmp_path / "good.en", references)
    write_lines(tmp_path / "poor.en", (text[:12] for text in references))
    score = ["score", "good.en", "poor.en", "--ref", "good.en", "--pair", "fr-en", "--baseline", "poor"]
    said = cli(*score, "-o", "table.tex", cwd=tmp_path).stderr
    table = (tmp_path / "table.tex").read_text()
    assert "too few" in said and "too few" in table and "good & 100.0 & 100.0 " in table
    assert "no difference can be significant" in cli(*score, "--scoring=resamples=19", cwd=tmp_path).stderr
