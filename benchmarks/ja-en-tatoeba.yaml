# The ja-en recipe at small scale on real text that needs no large download. docs/results.md has
# its figures and the layout of the data folder.
extends: ja-en
scale: small

corpora:
  general: {source: kyoto-ja-en/train.ja.gz, target: kyoto-ja-en/train.en.gz, lines: {first: 45000}, sample: null}
  general-valid: {source: kftt/kyoto-dev.ja, target: kftt/kyoto-dev.en, sample: {size: 300}}
  general-test: null
  kftt-test: {source: kftt/kyoto-test.ja, target: kftt/kyoto-test.en, sample: {size: 400}}
  # Cleaning drops every pair that shares either side with the held-out samples.
  tatoeba: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1300, size: 60000}}
  tatoeba-valid: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 300}}
  tatoeba-test: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  dialogue: {source: bsd/bsd.ja.gz, target: bsd/bsd.en.gz}
  lectures: {source: lectures-ja-en/train.ja.gz, target: lectures-ja-en/train.en.gz, detokenize: true}
  meetings: {file: lectures-ja-en/meetings.tsv, columns: [1, 2]}
  ted: null
  ted-valid: null
  jesc: null
  jesc-valid: null
  noisy: {file: mtnt-ja/train.ja-en.tsv}
  # The other direction's test set, reversed.
  noisy-2: {file: mtnt-ja/test.en-ja.tsv, columns: [3, 2], normalize_target: true}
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
  general:
    train: [general, tatoeba, dialogue, lectures, meetings, noisy, noisy-2]
    weights: {tatoeba: 2, dialogue: 3, meetings: 2, noisy: 2}
  adapted: {train: [noisy, noisy-2]}

submissions:
  blind: {source: mtnt-ja/blind.ja}
