# A search with a pruned trial and a second stage, on Japanese, with models of a few thousand weights.
pair: ja-en
corpora:
  general: {generate: {domain: plain, split: train, size: 200, max_words: 5}}
  valid: {generate: {domain: plain, split: valid, size: 6, max_words: 5}}
  test: {generate: {domain: plain, split: test, size: 6, max_words: 5}}
validation: {general: [valid]}
tests: {general: [test]}
kytea: {model: trained, generate: 60}
text: {preset: kytea-bpe, size: 30}
model: {encoder_layers: 1, decoder_layers: 1, size: 8, feed_forward: 8, heads: 2, tying: target, max_length: 40}
training:
  {preset: cpu-minutes, batch_tokens: 256, warmup: 20, decay_updates: 200, checkpoint_every: 40, keep_best: 1}
decoding: {beam: 2}
scoring: {resamples: 20}
systems:
  general: {train: [general]}
  adapted: {continue_from: general, train: [general], training: {decay_updates: 30}}
search:
  enabled: true
  space: {training: {learning_rate: [0.001, 0.01, 0.02, 0.04]}}
  sampler: grid
  trials: 4
  rungs: [0.4]
  top: 2
  ensemble: 2
resources: {threads: 1}
