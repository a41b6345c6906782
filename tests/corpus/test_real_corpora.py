import pytest

from jhu_robust.corpus import read_pairs
from jhu_robust.languages import Pair


@pytest.mark.parametrize(
    ("pair", "pattern", "count"),
    [
        ("fr-en", "mtnt-fr/test.fr-en.tsv", 1022),
        ("fr-en", "mtnt-fr/valid.fr-en.tsv", 886),
        ("fr-en", "mtnt-fr/test.en-fr.tsv", 1020),
        ("ja-en", "mtnt-ja/train.ja-en.tsv", 4806),
        ("ja-en", "tatoeba/en-ja.tsv.gz", 62487),
        ("fr-en", "news/fr-en/newstest2013.*.gz", 3000),
        ("en-fi", "wmt-sgml/newstest2016-enfi-*.sgm", 3000),
        ("de-en", "iwslt14/*.tst2010.*.xml", 1565),
        ("ja-en", "wmt-xml/newstest2021.ja-en.all.xml.gz", 1005),
        ("fr-en", "tmx/tico19.en-fr.tmx.gz", 3071),
    ],
)
def test_published_corpora_are_read_whole_and_the_right_way_round(data, pair, pattern, count):
    languages = Pair.parse(pair)
    pairs = list(read_pairs(sorted(data.glob(pattern)), languages))
    articles = [sum(" the " in sides[side] for sides in pairs) for side in (0, 1)]
    english = languages.index("en")
    assert len(pairs) == count
    assert articles[english] > 10 * articles[1 - english]
