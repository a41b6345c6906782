# English to Japanese: the ja-en recipe turned round. BLEU is measured after KyTea.
# With SEARCH=0, system z of Post and Duh 2019, Table 5.
extends: ja-en
pair: en-ja

scales:
  demo: {}

  small: &real-data
    corpora:
      general:
        source: kftt-data-1.0/data/orig/kyoto-train.en
        target: kftt-data-1.0/data/orig/kyoto-train.ja
      general-valid:
        source: kftt-data-1.0/data/orig/kyoto-dev.en
        target: kftt-data-1.0/data/orig/kyoto-dev.ja
      general-test:
        source: kftt-data-1.0/data/orig/kyoto-test.en
        target: kftt-data-1.0/data/orig/kyoto-test.ja
      ted: {source: en-ja/train.tags.en-ja.en, target: en-ja/train.tags.en-ja.ja}
      ted-valid: {source: en-ja/IWSLT17.TED.tst2014.en-ja.en.xml, target: en-ja/IWSLT17.TED.tst2014.en-ja.ja.xml}
      jesc: {columns: [1, 2]}
      jesc-valid: {columns: [1, 2]}
      noisy: {file: MTNT/train/train.en-ja.tsv}
      noisy-valid: {file: MTNT/valid/valid.en-ja.tsv}
      noisy-test: {file: MTNT/test/test.en-ja.tsv}
    submissions:
      blind: {source: MTNT2019/en-ja.final.tsv}

  paper:
    <<: *real-data
    text: {size: 50000}
    model: {size: 256}
    training: {learning_rate: 0.0006}
    systems:
      adapted: {training: {learning_rate: 0.0006}}
