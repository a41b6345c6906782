# Systems with four vocabularies, combined. docs/results.md has the figures and the layout of the data folder.
pair: de-en

corpora:
  low-train: {source: tatoeba/short/de-en/train.de.gz, target: tatoeba/short/de-en/train.en.gz}
  low-valid: {source: tatoeba/short/de-en/valid.de, target: tatoeba/short/de-en/valid.en}
  low-test: {source: tatoeba/short/de-en/test.de, target: tatoeba/short/de-en/test.en}
  tatoeba: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {size: 500}}

validation: {in-domain: [low-valid]}
tests: {in-domain: [low-test], general: [tatoeba]}

text: {preset: moses-bpe, size: 1000, protect: false, faithful: false, inline_casing: false}
model: {preset: small, norm: post, head_start: false}
training: {preset: cpu-epochs, max_epochs: 10}
decoding: {split_above: 30}
scoring: {baseline: bpe-5000}
resources: {threads: 1}

systems:
  bpe-1000: &low {train: [low-train], validate_on: [low-valid], average: 3, harden: false}
  bpe-5000: {<<: *low, text: {size: 5000}}
  sentencepiece: {<<: *low, text: {preset: sentencepiece, size: 5000}}
  chars: {<<: *low, text: {preset: characters}}
  mbr: {combine: &three [bpe-1000, bpe-5000, chars], method: mbr}
  rescore: {combine: *three, method: rescore}
  mbr-of-two: {combine: &two [bpe-5000, sentencepiece], method: mbr}
  rescore-of-two: {combine: *two, method: rescore}
