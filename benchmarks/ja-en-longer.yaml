# The robust recipe alone, with more text and updates. docs/results.md has the figures and the layout of the data folder.
extends: ja-en-robust.yaml
only: [regularised]
scoring: {baseline: robust-1}
corpora:
  general: {sample: {size: 150000}}
  more: {source: kyoto-ja-en/train.ja.gz, target: kyoto-ja-en/train.en.gz, sample: {skip: 150000, size: 100000}}
training: {warmup: 150, decay_updates: 3300, checkpoint_every: 550}
decoding: {beam: 10, split_above: 15}
systems:
  robust-1: {against: null}
  # The informal text has been seen many times by now, so dropout and label smoothing come back.
  regularised:
    continue_from: robust-1
    train: [more, tatoeba, dialogue, noisy, noisy-2]
    weights: {tatoeba: 2, dialogue: 4, noisy: 5, noisy-2: 5}
    validate_on: [noisy-valid]
    training: {learning_rate: 0.005, warmup: 50, decay_updates: 2400, checkpoint_every: 600, dropout: 0.1, label_smoothing: 0.1}
