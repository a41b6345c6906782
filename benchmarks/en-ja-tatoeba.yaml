# The data of ja-en-tatoeba.yaml turned round, without a search.
extends: ja-en-tatoeba.yaml
pair: en-ja

corpora:
  general: {source: kftt/train30k.tok.en.gz, target: kftt/train30k.tok.ja.gz}
  general-valid: {source: kftt/kyoto-dev.en, target: kftt/kyoto-dev.ja}
  kftt-test: {source: kftt/kyoto-test.en, target: kftt/kyoto-test.ja}
  tatoeba: {columns: [1, 2]}
  tatoeba-valid: {columns: [1, 2]}
  tatoeba-test: {columns: [1, 2]}
  noisy: {columns: [3, 2]}
  noisy-valid: {columns: [3, 2]}
  mtnt-test: {columns: [3, 2]}

search: {enabled: false}

submissions:
  blind: null
  mtnt-test: {corpus: mtnt-test, formats: [txt, sgm]}
