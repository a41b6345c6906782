# French to English, beyond the papers: docs/robust.md. `general` and `adapted` stay, to compare with.
extends: fr-en
only: [adapted, robust, combined]

corpora:
  noisy: {tag: reddit}
  reddit: {catalogue: mtnt-monolingual-en, back_translate: reverse, tag: synthetic}

misspellings: {catalogue: natural-noise-fr}
decoding: {tag: reddit}
scoring: {baseline: adapted, max_general_loss: 0.5}

systems:
  reverse: {optional: true, train: [general, news, noisy, noisy-reversed]}
  robust-1: &stage-1
    train: &text [general, news, crawl, giga, un, noisy, noisy-reversed]
    text: &marked {protect: true, inline_casing: true, tags: [reddit, synthetic], learn_from: [general, news, noisy]}
    against: general
  robust: &stage-2
    continue_from: robust-1
    train: [noisy, reddit]
    weights: {reddit: 0.25}
    mix: 1
    interpolate: true
    training: {preset: jhu-stage-2, learning_rate: 0.0002}
  robust-bpe-1:
    <<: *stage-1
    text: {<<: *marked, preset: moses-bpe}
  robust-bpe: {<<: *stage-2, continue_from: robust-bpe-1}
  combined: {combine: [robust, robust-bpe], method: rescore}

search: {stage_1: robust-1}
card: {systems: [robust, adapted]}

scales:
  demo:
    corpora:
      reddit: {generate: {domain: chat, split: train, size: 1000, seed: 3}}
    misspellings: null
    systems:
      reverse: {model: {encoder_layers: 1, decoder_layers: 1}, training: {decay_updates: 1000}}
      robust: &minutes
        weights: {reddit: 1}
        interpolate: [0.5, 1]
        training:
          {preset: cpu-minutes, learning_rate: 0.004, warmup: 30, decay_updates: 400, checkpoint_every: 100}
      robust-bpe-1: {text: {size: 700}}
      robust-bpe: *minutes

  small:
    corpora:
      reddit: {sample: {size: 20000}}
    systems:
      robust-1:
        train: &small [general, news, crawl, noisy, noisy-reversed]
        # A model this small does better to copy a rare word than to guess at it.
        text: &rare {rare_below: 5, learn_from: []}
      robust: &continued {training: {preset: cpu-continued}}
      robust-bpe-1: {train: *small, text: {<<: *rare, size: 4000}}
      robust-bpe: *continued

  paper: {}
