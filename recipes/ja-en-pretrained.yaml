# Japanese to English, as fr-en-pretrained. OPUS-MT is weak in Japanese, so the default is FuguMT, which has
# the same layout and learned from web text.
extends: fr-en-pretrained
pair: ja-en

scales:
  demo: {}
  small:
    corpora:
      general: {catalogue: kftt-train, sample: {size: 20000}}
      general-valid: {catalogue: kftt-dev, sample: {size: 400}}
      general-test: {catalogue: kftt-test}
    systems: &model {base: {pretrained: {name: staka/fugumt-ja-en}}}
  paper:
    corpora:
      general: {catalogue: kftt-train}
      general-valid: {catalogue: kftt-dev}
      general-test: {catalogue: kftt-test}
    systems: *model
