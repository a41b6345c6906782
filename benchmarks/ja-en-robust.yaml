# The robust recipe against the paper's, with the same model, data and number of updates. docs/robust.md has
# its figures, and docs/results.md the layout of the data folder.
extends: ja-en-robust
scale: small
only: [adapted, robust, adapted-2, robust-2]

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
  general: &general {train: [general, tatoeba, noisy]}
  adapted: &adapted
    train: [noisy]
    validate_on: [noisy-valid]
    training: &short {preset: cpu-continued, checkpoint_every: 50, max_checkpoints: 6}
  reverse: {<<: *general, training: {decay_updates: 1000}}
  robust-1:
    <<: *general
    text: &marked {protect: true, inline_casing: true, rare_below: 5, tags: [reddit, synthetic]}
  robust: &robust
    <<: *adapted
    train: [noisy, reddit]
    weights: {reddit: 1}
    mix: 1
    interpolate: [0.5, 1]

  # The second seed.
  general-2: {<<: *general, training: {seed: 14}}
  adapted-2: {<<: *adapted, continue_from: general-2}
  robust-1-2: {<<: *general, text: *marked, training: {seed: 14}}
  robust-2: {<<: *robust, continue_from: robust-1-2}

card: null
submissions: null
