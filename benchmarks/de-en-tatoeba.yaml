# The de-en recipe at small scale on real text that needs no large download. docs/results.md has its
# figures and the layout of the data folder.
extends: de-en
scale: small

corpora:
  low-train: {source: tatoeba/short/de-en/train.de.gz, target: tatoeba/short/de-en/train.en.gz}
  low-valid: {source: tatoeba/short/de-en/valid.de, target: tatoeba/short/de-en/valid.en}
  low-test: {source: tatoeba/short/de-en/test.de, target: tatoeba/short/de-en/test.en}
  # Of any length, and so a mild shift.
  tatoeba: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {size: 500}}
  newstest2016: {source: news/de-en/newstest2016.de, target: news/de-en/newstest2016.en, sample: {size: 500}}
  medline: {source: de-en-domains/wmt18.medline.de-en.de, target: de-en-domains/wmt18.medline.de-en.en}
  europarl-3k: {source: de-en-domains/europarl3k.de, target: de-en-domains/europarl3k.en, sample: {size: 500}}
  commentary:
    source: de-en-domains/news-commentary10k.de.gz
    target: de-en-domains/news-commentary10k.en.gz
    sample: {size: 500}

tests: {general: [tatoeba, iwslt14, newstest2016, commentary, europarl-3k, medline]}

training: {max_epochs: 10}

studies:
  low:
    depth: {layers: [12], post_layers: [2, 12]}

submissions:
  blind: {source: news/de-en/newstest2016.de}
