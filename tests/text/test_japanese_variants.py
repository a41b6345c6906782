import gzip
import time
import unicodedata

import pytest

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.chat_lists import chat_list
from jhu_robust.text.settings import HardenSettings
from jhu_robust.text.stages.japanese_variants import JapaneseVariants
from jhu_robust.text.stages.listed import settled_words
from jhu_robust.text.stages.stage import piece_of


def usual(*lines, **parts):
    settings = HardenSettings(**parts)
    stage = JapaneseVariants(Pair("ja", "en"), settings, settled_words(settings))
    return [piece.text for piece in stage.changed(list(map(piece_of, lines)))]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("新しいｹﾞｰﾑを買った", "新しいゲームを買った"),
        ("ＰＣは１２．５万円です", "PCは12.5万円です"),
        ("たま～に走る", "たまに走る"),
        ("ぜ～んぶ食べた", "全部食べた"),
        ("どーせ雨だ", "どうせ雨だ"),
        ("この店すげぇ", "この店すごい"),
        ("それはやべーよ", "それはやばいよ"),
        ("眠いなぁ。", "眠いな。"),
        ("すごいいいいい！", "すごい！"),
        ("明日も行くぞっ！", "明日も行くぞ！"),
        ("冗談じゃねーよ", "冗談じゃないよ"),
        ("それは知らんかった", "それは知らなかった"),
        ("げーむを買った", "ゲームを買った"),
        ("ユックリ歩く", "ゆっくり歩く"),
        ("この犬はデカい", "この犬はでかい"),
        ("テメェはヘーキか", "お前は平気か"),
        ("やっぱ猫が好き", "やっぱり猫が好き"),
    ],
)
def test_a_variant_gets_its_usual_spelling(typed, meant):
    assert usual(typed) == [meant]


def test_what_only_looks_like_a_variant_stays():
    lines = [
        "コーヒーとコンピューターとコレラ",
        "ヒマラヤのモノレールとココア",
        "メールをやりとりしました。学校へいきました。",
        "やっぱりあんまりだ。知らんぷりをした。",
        "あした～金曜、はじめ～おわりまで、10時～",
        "「～を～する」の形",
        "博多ー小倉の切符",
        "道元（どうげん）と日本（にっぽん）",
        "えー、あっ、そうですか。",
        "わーい、ぼーっとしている。",
        "ｷ ⑤ ㈱ x² ！？",
    ]
    assert usual(*lines) == lines


def test_each_switch_has_its_part():
    line = "やっぱ、たま～にｹﾞｰﾑ"
    assert usual(line, chat=False) == ["やっぱ、たまにゲーム"]
    assert usual(line, spelling=False) == ["やっぱり、たま～にｹﾞｰﾑ"]


def test_the_words_of_the_users_lists_stay():
    line = "ＮＨＫのげーむとヒマはオススメ"
    parts = {"keep": ["ＮＨＫ", "げーむ"], "abbreviations": [("hm", "ヒマ")]}
    assert usual(line, **parts) == ["ＮＨＫのげーむとヒマはおすすめ"]


def test_every_listed_form_is_rewritten_once_and_for_all():
    listed = {form: each.meanings[0] for form, each in chat_list("ja").abbreviations.items()}
    assert dict(zip(listed, usual(*listed), strict=True)) == listed
    assert usual(*listed.values()) == list(listed.values())


@pytest.mark.parametrize("unit", ["あ", "あー", "ア", "な～", "漢（あ"])
def test_a_very_long_line_takes_no_noticeable_time(unit):
    usual("あ")
    start = time.process_time()
    usual(unit * 10_000)
    assert time.process_time() - start < 3


def test_clean_text_changes_only_in_width(data):
    kyoto = (data / "kftt/kyoto-tune.ja").read_text(encoding="utf-8").splitlines()
    with gzip.open(data / "tatoeba/en-ja.tsv.gz", "rt", encoding="utf-8") as rows:
        everyday = [row.split("\t")[1] for row in rows][1::30]
    for lines in (kyoto, everyday):
        before, after = ([unicodedata.normalize("NFKC", t) for t in each] for each in (lines, usual(*lines)))
        assert sum(map(str.__ne__, before, after)) < len(lines) / 150
