# The ja-en-robust recipe turned round.
extends: ja-en-robust
pair: en-ja

scales:
  demo: {}

  small:
    corpora: &japanese
      reddit: {catalogue: mtnt-monolingual-ja}

  # The sizes of en-ja.
  paper:
    corpora: *japanese
    text: {size: 50000}
    model: {size: 256}
    training: &rate {learning_rate: 0.0006}
    systems:
      adapted: {training: *rate}
      robust: {training: *rate}
      robust-kytea: {training: *rate}
