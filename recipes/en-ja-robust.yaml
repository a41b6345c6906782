# The ja-en-robust recipe turned round.
extends: ja-en-robust
pair: en-ja

scales:
  demo: {}

  small:
    corpora: &japanese
      reddit: {catalogue: mtnt-monolingual-ja}
    systems:
      robust-sp-1: {text: {size: 3000, target_size: 8000}, training: {decay_updates: 3000}}

  # The sizes of en-ja.
  paper:
    corpora: *japanese
    text: {size: 50000}
    model: {size: 256}
    training: &rate {learning_rate: 0.0006}
    systems:
      adapted: {training: *rate}
      robust: {training: *rate}
      robust-sp: {training: *rate}
