# The shipped recipe at small scale, on real text that needs no large download. docs/results.md has the
# figures and the layout of the data folder.
# Nothing is back-translated: the data folder has too little Reddit text to pay for a reverse model.
extends: ja-en-robust
scale: small
# Half the recipe's beam, and one of its two robust systems, to save time.
only: [adapted, robust]
decoding: {beam: 5}
card: null

corpora:
  general: {source: kyoto-ja-en/train.ja.gz, target: kyoto-ja-en/train.en.gz, sample: {size: 150000}}
  general-valid: {source: kftt/kyoto-dev.ja, target: kftt/kyoto-dev.en, sample: {size: 300}}
  general-test: {source: kftt/kyoto-test.ja, target: kftt/kyoto-test.en}
  # Cleaning drops every pair that shares either side with a held-out set.
  tatoeba: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1300, size: 60000}}
  tatoeba-valid: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 300}}
  tatoeba-test: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  dialogue: {source: bsd/bsd.ja.gz, target: bsd/bsd.en.gz}
  lectures: {source: lectures-ja-en/train.ja.gz, target: lectures-ja-en/train.en.gz, detokenize: true}
  meetings: {file: lectures-ja-en/meetings.tsv, columns: [1, 2]}
  noisy: {file: mtnt-ja/train.ja-en.tsv}
  # The other direction's file, reversed.
  noisy-2: {file: mtnt-ja/test.en-ja.tsv, columns: [3, 2], normalize_target: true}
  reddit: null
  noisy-valid: {file: mtnt-ja/valid.ja-en.tsv}
  noisy-test: {file: mtnt-ja/test.ja-en.tsv}

validation: {general: [general-valid, tatoeba-valid]}
tests: {general: [general-test, tatoeba-test]}

kytea:
  model: trained
  train_on: [ja-segmented/kyoto-dev.tok.ja, ja-segmented/kyoto-tune.tok.ja, ja-segmented/wiki-sample.word]

systems:
  general: &text
    train: [general, tatoeba, dialogue, lectures, meetings, noisy, noisy-2]
    weights: {tatoeba: 3, dialogue: 4, lectures: 2, noisy: 4, noisy-2: 4}
  adapted: &posts {train: [noisy, noisy-2], weights: null, training: {max_checkpoints: 6}}
  robust-1: &untagged {<<: *text, text: {tags: []}}
  robust: *posts
  robust-kytea-1: *untagged
  robust-kytea: *posts

submissions:
  blind: {source: mtnt-ja/blind.ja}
