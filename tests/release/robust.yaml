# Systems that are made from other systems, around a robust model that Muon has trained.
pair: fr-en
corpora:
  general: {generate: {domain: plain, split: train, size: 300, max_words: 5}}
  noisy: {generate: {domain: chat, split: train, size: 60, max_words: 5}}
  noisy-valid: {generate: {domain: chat, split: valid, size: 6, max_words: 5}}
  general-valid: {generate: {domain: plain, split: valid, size: 6, max_words: 5}}
  noisy-test: {generate: {domain: chat, split: test, size: 6, max_words: 5}}
  general-test: {generate: {domain: plain, split: test, size: 6, max_words: 5}}
validation: {in-domain: [noisy-valid], general: [general-valid]}
tests: {in-domain: [noisy-test], general: [general-test]}
text: {preset: moses-bpe, size: 60, protect: true, inline_casing: true, rare_below: 2}
model: {preset: tiny, encoder_layers: 1, decoder_layers: 1, size: 16, feed_forward: 16, heads: 2, max_length: 40}
training:
  {preset: cpu-minutes, batch_tokens: 256, learning_rate: 0.03, warmup: 20, decay_updates: 300, keep_best: 1}
decoding: {beam: 2}
scoring: {resamples: 20, max_general_loss: 100, metrics: [ter], choose_by: chrf, by: [length]}
systems:
  general: {train: [general], training: {optimizer: muon, max_updates: 250}}
  adapted:
    continue_from: general
    train: [noisy]
    mix: 1
    training: {decay_updates: 30, sampling: true, fresh_noise: true}
  greedy: {based_on: general, decoding: {beam: 1, length_penalty: 0.5}}
  hardened: {based_on: adapted, harden: true}
  by-ter: {combine: [general, adapted], metric: ter}
  student: {distil_from: general, train: [general], text: {protect: false, inline_casing: false, rare_below: 0}}
card: {systems: [hardened, adapted]}
submissions:
  blind: {corpus: noisy-test, formats: [txt]}
resources: {threads: 1}
