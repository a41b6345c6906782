# Japanese to English, beyond the papers: docs/robust.md. `general` and `adapted` stay, to compare with.
# SEARCH=1 searches over `robust-1`.
extends: ja-en
only: [adapted, robust, combined]

corpora:
  noisy: {tag: reddit}
  reddit: {catalogue: mtnt-monolingual-en, back_translate: reverse, tag: synthetic}

decoding: {tag: reddit}
scoring: {baseline: adapted, max_general_loss: 0.5}

systems:
  reverse: {optional: true, train: &text [general, ted, jesc, noisy]}
  robust-1: &stage-1
    train: *text
    text: &marked {protect: true, inline_casing: true, tags: [reddit, synthetic]}
    against: general
  robust: &stage-2
    continue_from: robust-1
    train: [noisy, reddit]
    validate_on: [noisy-valid]
    weights: {reddit: 0.1}
    mix: 1
    interpolate: true
    training: {preset: jhu-stage-2}
  robust-sp-1:
    <<: *stage-1
    text: {<<: *marked, preset: sentencepiece}
  robust-sp: {<<: *stage-2, continue_from: robust-sp-1}
  combined: {combine: [robust, robust-sp], method: rescore}

search: {enabled: false, stage_1: robust-1}
card: {systems: [robust, adapted]}

scales:
  demo:
    corpora:
      reddit: {generate: {domain: chat, split: train, size: 1000, seed: 3}}
    systems:
      reverse: {train: &demo [general, noisy], training: {decay_updates: 600}}
      robust-1: {train: *demo}
      robust: &minutes
        weights: {reddit: 1}
        interpolate: [0.5, 1]
        training: {preset: cpu-minutes, learning_rate: 0.003, warmup: 20, decay_updates: 200, checkpoint_every: 50}
      robust-sp-1: {train: *demo, text: {size: 1200}}
      robust-sp: *minutes

  small:
    corpora:
      reddit: {sample: {size: 20000}}
    systems:
      reverse: &small {train: [general, tatoeba, jesc, noisy]}
      robust-1: *small
      robust: &continued {weights: {reddit: 0.25}, training: {preset: cpu-continued}}
      robust-sp-1: {<<: *small, text: {size: 8000}}
      robust-sp: *continued

  paper: {}
