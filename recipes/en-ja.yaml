# English to Japanese: the ja-en recipe turned round. BLEU is measured after KyTea.
# With SEARCH=0, system z of Post and Duh 2019, Table 5.
extends: ja-en
pair: en-ja

scales:
  demo: {}

  small: {}

  paper:
    text: {size: 50000}
    model: {size: 256}
    training: {learning_rate: 0.0006}
    systems:
      adapted: {training: {learning_rate: 0.0006}}
