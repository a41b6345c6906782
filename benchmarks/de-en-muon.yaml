# Muon against Adam, on a pair that Muon's defaults were not chosen on. docs/results.md has its figures
# and the layout of the data folder.
pair: de-en

corpora:
  tatoeba: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {skip: 3500, size: 120000}}
  valid: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {skip: 3000, size: 500}}
  tatoeba-test: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {size: 3000}}
  news: {source: de-en-domains/news-commentary10k.de.gz, target: de-en-domains/news-commentary10k.en.gz}

validation: {general: [valid]}
tests: {general: [tatoeba-test]}

text: {preset: sentencepiece, size: 4000, protect: false, faithful: false, inline_casing: false}
model: {preset: small}
training: {preset: cpu-half-hour, decay_updates: 2400}
scoring: {baseline: adam}
resources: {threads: 1}

systems:
  adam: &bare {train: [tatoeba, news], harden: false}
  muon: {<<: *bare, training: {optimizer: muon, decay_updates: 1600}}
  # The rate that suited Muon on French.
  muon-0_008: {<<: *bare, training: {optimizer: muon, decay_updates: 1600, learning_rate: 0.008}}

  # A preset that was made for Muon on French, unchanged, against Adam with half as many updates again.
  muon-minutes: {<<: *bare, training: {preset: muon-minutes}}
  adam-0_003:
    <<: *bare
    training: &longer {preset: muon-minutes, optimizer: adam, warmup: 300, decay_updates: 1800, learning_rate: 0.003}
  adam-0_006: {<<: *bare, training: {<<: *longer, learning_rate: 0.006}}
