# Japanese to English, beyond the papers: docs/robust.md. `general` and `adapted` are there to compare with.
# They train alike, but process text and adapt as the paper does. SEARCH=1 searches over `robust-1`.
extends: ja-en
only: [adapted, robust, combined]

corpora:
  reddit: {catalogue: mtnt-monolingual-en, back_translate: reverse, tag: synthetic}

# Japanese dates change their order and their words in translation.
text: {copy_numbers: false}
decoding: {length_penalty: [1, 0.6, 1.4]}
scoring: {baseline: adapted, max_general_loss: 0.5}

systems:
  reverse: {optional: true, train: &text [general, ted, jesc, noisy]}
  robust-1: &stage-1
    train: *text
    # The model copies the dictionary's words from its input, so both languages share one vocabulary.
    dictionary: jmdict
    text: &shared {preset: sentencepiece, tags: [synthetic]}
    model: {tying: all, max_length: 150}
    against: general
  robust: &stage-2
    continue_from: robust-1
    train: [noisy, reddit]
    validate_on: [noisy-valid]
    weights: {reddit: 0.1}
    mix: 1
    interpolate: true
    training: {preset: jhu-stage-2}
  robust-kytea-1:
    <<: *stage-1
    text: {<<: *shared, tokenizer: kytea}
  robust-kytea: {<<: *stage-2, continue_from: robust-kytea-1}
  combined: {combine: [robust, robust-kytea], method: rescore}

search: {enabled: false, stage_1: robust-1, stage_2_inherits: false}
card: {systems: [robust, adapted]}

scales:
  demo:
    corpora:
      reddit: {generate: {domain: chat, split: train, size: 1000, seed: 3}}
    training: {preset: muon-tiny, checkpoint_every: 50}
    decoding: {length_penalty: [1, 1.4]}
    search: {space: {preset: muon-tiny}, rungs: [0.22, 0.44]}
    systems:
      adapted: {training: &tiny-stage-2 {preset: muon-tiny-stage-2}}
      reverse: {train: &demo [general, noisy], training: {decay_updates: 300}}
      robust-1: &tiny-1 {train: *demo, text: {size: 1200, allow_smaller: true, rare_below: 3}}
      robust: &tiny {weights: {reddit: 1}, interpolate: [0.5, 1], training: *tiny-stage-2}
      robust-kytea-1: *tiny-1
      robust-kytea: *tiny
    card: {phemt: false}

  small:
    corpora:
      general: {sample: {size: 150000}}
      tatoeba: {sample: {size: 60000}}
      jesc: {sample: {size: 100000}}
      reddit: {sample: {size: 20000}}
    training: {preset: muon-hour, decay_updates: 3000, checkpoint_every: 600}
    decoding: {beam: 10, split_above: 15, length_penalty: [1, 1.5, 2]}
    search: {space: {preset: muon-small}, rungs: [0.2, 0.4]}
    systems:
      adapted: {training: &small-stage-2 {preset: cpu-stage-2}}
      reverse: {train: &small-text [general, tatoeba, jesc, noisy], training: {preset: muon-minutes}}
      robust-1: &small-1
        train: *small-text
        dictionary: {name: jmdict, rare_below: 1000}
        # Rare kanji are spelled as bytes.
        text: {size: 7000, character_coverage: 0.998, rare_below: 3}
      robust: &small {weights: {reddit: 0.25}, interpolate: [0.5, 1], training: *small-stage-2}
      robust-kytea-1: *small-1
      robust-kytea: *small

  paper: {}
