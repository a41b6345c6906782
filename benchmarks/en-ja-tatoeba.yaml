# The data of ja-en-tatoeba.yaml turned round.
extends: ja-en-tatoeba.yaml
pair: en-ja

corpora:
  general: {source: kyoto-ja-en/train.en.gz, target: kyoto-ja-en/train.ja.gz}
  general-valid: {source: kftt/kyoto-dev.en, target: kftt/kyoto-dev.ja}
  kftt-test: {source: kftt/kyoto-test.en, target: kftt/kyoto-test.ja}
  tatoeba: {columns: [1, 2]}
  tatoeba-valid: {columns: [1, 2]}
  tatoeba-test: {columns: [1, 2]}
  dialogue: {source: bsd/bsd.en.gz, target: bsd/bsd.ja.gz}
  lectures: {source: lectures-ja-en/train.en.gz, target: lectures-ja-en/train.ja.gz}
  meetings: {columns: [2, 1]}
  noisy: {columns: [3, 2]}
  noisy-2: null
  noisy-valid: {columns: [3, 2]}
  mtnt-test: {columns: [3, 2]}
  # Written in English, whereas the other MTNT files were written in Japanese.
  mtnt-en-ja: {file: mtnt-ja/test.en-ja.tsv}

tests: {in-domain: [mtnt-test, mtnt-en-ja]}

systems:
  general: {train: [general, tatoeba, dialogue, lectures, meetings, noisy]}
  adapted: {train: [noisy]}

# A narrower search than the recipe's, with one vocabulary and the small model's own depth and width.
search:
  trials: 8
  top: 4
  space: {text: {size: null}, model: {layers: null, size: null}}

submissions:
  blind: null
  mtnt-test: {corpus: mtnt-test, formats: [txt, sgm]}
