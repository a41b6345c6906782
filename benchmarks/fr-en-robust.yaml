# The system `robust` of the shipped recipe at small scale, on real text that needs no large download.
# `--set only=plain` makes the system to compare with. docs/results.md has the figures and the data's layout.
# Nothing is back-translated: the data folder has too little Reddit text to pay for a reverse model.
extends: fr-en-robust
scale: small
only: [robust]
scoring: {baseline: robust-1}
card: null

corpora:
  general: {source: europarl-fr-en/part0.fr.gz, target: europarl-fr-en/part0.en.gz, lines: {first: 180000}}
  # Cleaning drops every pair that shares either side with the held-out sample.
  tatoeba: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 120000}}
  tatoeba-test: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  subtitles: {source: informal-fr-en/subtitles.fr.gz, target: informal-fr-en/subtitles.en.gz}
  dialogue: {source: informal-fr-en/diabla.fr.gz, target: informal-fr-en/diabla.en.gz, normalize_target: true}
  news2008: {source: news/fr-en/news-test2008.fr.gz, target: news/fr-en/news-test2008.en.gz}
  news2009: {source: news/fr-en/newstest2009.fr.gz, target: news/fr-en/newstest2009.en.gz}
  news2010: {source: news/fr-en/newstest2010.fr.gz, target: news/fr-en/newstest2010.en.gz}
  news2011: {source: news/fr-en/newstest2011.fr.gz, target: news/fr-en/newstest2011.en.gz}
  news2012: {source: news/fr-en/newstest2012.fr.gz, target: news/fr-en/newstest2012.en.gz}
  news2013: {source: news/fr-en/newstest2013.fr.gz, target: news/fr-en/newstest2013.en.gz}
  # The other direction's files, reversed, are the only in-domain training text.
  noisy: {file: mtnt-fr/valid.en-fr.tsv, columns: [3, 2], normalize_target: true}
  noisy-2: {file: mtnt-fr/test.en-fr.tsv, columns: [3, 2], normalize_target: true, tag: reddit}
  reddit: null
  noisy-valid: {file: mtnt-fr/valid.fr-en.tsv}
  noisy-test: {file: mtnt-fr/test.fr-en.tsv}
  general-valid: {source: news/fr-en/newsdiscussdev2015.fr, target: news/fr-en/newsdiscussdev2015.en}
  general-test: {source: news/fr-en/newsdiscusstest2015.fr, target: news/fr-en/newsdiscusstest2015.en}

tests: {general: [general-test, tatoeba-test]}

systems:
  plain-1: &text
    train: [general, tatoeba, subtitles, dialogue, news2008, news2009, news2010, news2011, news2012, news2013, noisy, noisy-2]
    weights: {subtitles: 2, dialogue: 3, news2008: 3, news2009: 3, news2010: 3, news2011: 3, news2012: 3, news2013: 3, noisy: 3, noisy-2: 3}
  plain: &posts {train: [noisy, noisy-2], training: {max_checkpoints: 4}}
  robust-1: {<<: *text, text: &no-synthetic-text {tags: [reddit]}}
  robust: {<<: *posts, weights: null}
  robust-bpe-1: {<<: *text, text: *no-synthetic-text}
  robust-bpe: {<<: *posts, weights: null}

submissions:
  blind: {corpus: noisy-test}
