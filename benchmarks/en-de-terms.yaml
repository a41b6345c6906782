# A small model of our own that has learned to follow terms. docs/results.md has the commands that
# measure it on the WMT25 terminology task.
pair: en-de
corpora:
  tatoeba: {file: tatoeba/en-de.tsv.gz, columns: [1, 2], sample: {size: 50000}}
  europarl: {source: de-en-domains/europarl3k.en, target: de-en-domains/europarl3k.de}
  commentary: {source: de-en-domains/news-commentary10k.en.gz, target: de-en-domains/news-commentary10k.de.gz}
  news2015: {source: news/de-en/newstest2015.en, target: news/de-en/newstest2015.de}
  help: {file: tagged-help/dev.en-de.jsonl.gz, lines: {except_every: 10}}
  help-valid: {file: tagged-help/dev.en-de.jsonl.gz, lines: {every: 10}}
  news2016: {source: news/de-en/newstest2016.en, target: news/de-en/newstest2016.de, lines: {first: 200}}
  reddit: {source: rocs-mt/RoCS-MT.src.raw-manseg.en, target: rocs-mt/RoCS-MT.ref.de, lines: {first: 200}}
validation: {general: [help-valid]}
tests: {in-domain: [reddit], general: [news2016]}
text: {preset: sentencepiece, size: 3000, rare_below: 3, inline_terms: true}
model: {preset: small, max_length: 150}
training: {preset: muon-minutes}
systems:
  general: {train: [tatoeba, europarl, commentary, news2015, help], weights: {help: 3}}
resources: {threads: 1}
