# The robust recipe against the paper's, with the same model, data and number of updates. docs/robust.md has
# its figures, and docs/results.md the layout of the data folder.
extends: ja-en-robust
scale: small
only: [adapted, robust]

corpora:
  general: {source: kftt/train30k.tok.ja.gz, target: kftt/train30k.tok.en.gz, detokenize: true, sample: {size: 15000}}
  general-valid: {source: kftt/kyoto-dev.ja, target: kftt/kyoto-dev.en, sample: {size: 300}}
  kftt-test: {source: kftt/kyoto-test.ja, target: kftt/kyoto-test.en}
  tatoeba: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1300, size: 50000}}
  tatoeba-valid: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 300}}
  tatoeba-test: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  noisy: {file: mtnt-ja/train.ja-en.tsv}
  reddit: {monolingual: mtnt-fr/valid.fr-en.tsv, column: 3}
  noisy-valid: {file: mtnt-ja/valid.ja-en.tsv}
  mtnt-test: {file: mtnt-ja/test.ja-en.tsv}

validation: {general: [general-valid, tatoeba-valid]}
tests: {in-domain: [mtnt-test], general: [kftt-test, tatoeba-test]}

kytea:
  model: trained
  train_on: [ja-segmented/kyoto-dev.tok.ja, ja-segmented/kyoto-tune.tok.ja, ja-segmented/wiki-sample.word]

text: {size: 2000}
training: {checkpoint_every: 500}

systems:
  general: {train: &text [general, tatoeba, noisy]}
  adapted: {training: &short {checkpoint_every: 50, max_checkpoints: 6}}
  reverse: {train: *text, training: {decay_updates: 1000}}
  robust-1: {train: *text}
  robust: {weights: {reddit: 1}, training: *short}

card: null
submissions: null
