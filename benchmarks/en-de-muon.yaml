# The plain switch to Muon. docs/results.md has the figures and the layout of the data folder.
pair: en-de

corpora:
  tatoeba: {file: tatoeba/en-de.tsv.gz}
  valid: {file: tatoeba/en-de.tsv.gz, sample: {skip: 3000, size: 1000}}
  tatoeba-test: {file: tatoeba/en-de.tsv.gz, sample: {size: 3000}}
  news: {source: de-en-domains/news-commentary10k.en.gz, target: de-en-domains/news-commentary10k.de.gz}

validation: {general: [valid]}
tests: {general: [tatoeba-test]}

text: {preset: sentencepiece, size: 4000, protect: false, faithful: false, inline_casing: false}
model: {preset: small}
training: {preset: cpu-half-hour, decay_updates: 1500}
scoring: {baseline: adam}
resources: {threads: 1}

systems:
  adam: &bare {train: [tatoeba, news], harden: false}
  muon: {<<: *bare, training: {optimizer: muon}}
