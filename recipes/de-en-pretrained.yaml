# German to English, as fr-en-pretrained. The catalogue has no German from Reddit, so the model is adapted to
# the spoken language of TED talks, with fresh noise.
extends: fr-en-pretrained
pair: de-en

systems:
  adapted: {training: {fresh_noise: true}}

scales:
  demo: {}
  small:
    corpora:
      <<: &talks
        noisy: {catalogue: iwslt14-train}
        noisy-valid: {catalogue: iwslt14-valid, sample: {size: 400}}
        noisy-test: {catalogue: iwslt14-test}
        general-valid: {catalogue: newstest2015, sample: {size: 400}}
        general-test: {catalogue: newstest2016}
    systems: &model {base: {pretrained: {name: Helsinki-NLP/opus-mt-de-en}}}
    submissions: &talks-test {blind: {corpus: noisy-test}}
  paper:
    corpora:
      <<: *talks
      noisy-valid: {catalogue: iwslt14-valid}
      general-valid: {catalogue: newstest2015}
    systems: *model
    submissions: *talks-test
