# The ja-en recipe at small scale on real text that needs no large download. docs/results.md has
# its figures and the layout of the data folder.
extends: ja-en
scale: small

corpora:
  general: {source: kftt/train30k.tok.ja.gz, target: kftt/train30k.tok.en.gz, detokenize: true, sample: null}
  general-valid: {source: kftt/kyoto-dev.ja, target: kftt/kyoto-dev.en, sample: {size: 300}}
  general-test: null
  kftt-test: {source: kftt/kyoto-test.ja, target: kftt/kyoto-test.en}
  # Cleaning drops every pair that shares either side with the held-out samples.
  tatoeba: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1300, size: 60000}}
  tatoeba-valid: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 300}}
  tatoeba-test: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  ted: null
  ted-valid: null
  jesc: null
  jesc-valid: null
  noisy: {file: mtnt-ja/train.ja-en.tsv}
  noisy-valid: {file: mtnt-ja/valid.ja-en.tsv}
  noisy-test: null
  mtnt-test: {file: mtnt-ja/test.ja-en.tsv}

validation: {general: [general-valid, tatoeba-valid]}
tests: {in-domain: [mtnt-test], general: [kftt-test, tatoeba-test]}

kytea:
  model: trained
  train_on: [ja-segmented/kyoto-dev.tok.ja, ja-segmented/kyoto-tune.tok.ja, ja-segmented/wiki-sample.word]
  test_on: ja-segmented/kyoto-test.tok.ja

systems:
  general: {train: [general, tatoeba, noisy]}

submissions:
  blind: {source: mtnt-ja/blind.ja}
