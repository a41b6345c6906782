# French to English, beyond the papers: docs/robust.md. `plain` is there to compare with. It trains alike,
# but processes text and adapts as the paper does.
extends: fr-en
only: [plain, robust, combined]

corpora:
  noisy: {tag: reddit}
  reddit: {catalogue: mtnt-monolingual-en, back_translate: reverse, tag: synthetic}

misspellings: {catalogue: natural-noise-fr}
decoding: {tag: reddit}
scoring: {baseline: plain}

systems:
  plain-1:
    train: &text [general, news, crawl, giga, un, noisy, noisy-reversed]
    validate_on: [general-valid]
    # These switch our safeguards off.
    harden: false
    text: {protect: false, faithful: false, inline_casing: false, rare_below: 0, learn_from: []}
  plain:
    continue_from: plain-1
    train: [noisy]
    validate_on: [noisy-valid]
    training: &continued {preset: jhu-stage-2, learning_rate: 0.0002}

  reverse: {optional: true, train: [general, news, noisy, noisy-reversed]}
  robust-1: &stage-1
    train: *text
    validate_on: [general-valid]
    text: &tagged {tags: [reddit, synthetic], learn_from: []}
    against: plain-1
  robust: &stage-2
    continue_from: robust-1
    train: [noisy, reddit]
    weights: {reddit: 0.25}
    mix: 1
    interpolate: true
    validate_on: [noisy-valid]
    training: *continued
  robust-bpe-1:
    <<: *stage-1
    text: {<<: *tagged, preset: moses-bpe}
  robust-bpe: {<<: *stage-2, continue_from: robust-bpe-1}
  combined: {combine: [robust, robust-bpe], method: rescore}

search: {stage_1: robust-1}
card: {systems: [robust, plain]}

scales:
  demo:
    corpora:
      reddit: {generate: {domain: chat, split: train, size: 1000, seed: 3}}
    misspellings: null
    systems:
      plain: {training: &tiny-stage-2 {preset: muon-tiny-stage-2}}
      reverse: {model: {encoder_layers: 1, decoder_layers: 1}}
      robust: &tiny {weights: {reddit: 1}, interpolate: [0.5, 1], training: *tiny-stage-2}
      robust-bpe-1: {text: {size: 700, rare_below: 3}}
      robust-bpe: *tiny

  small:
    corpora:
      reddit: {sample: {size: 20000}}
    systems:
      plain-1: {train: &small-text [general, news, crawl, noisy, noisy-reversed]}
      plain: {training: &small-stage-2 {preset: cpu-stage-2}}
      reverse: {training: {preset: muon-minutes}}
      robust-1: {train: *small-text}
      robust: &small {interpolate: [0.5, 1], training: *small-stage-2}
      robust-bpe-1: {train: *small-text, text: {size: 4000, rare_below: 3}}
      robust-bpe: *small

  paper: {}
