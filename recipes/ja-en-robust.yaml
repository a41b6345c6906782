# Japanese to English, beyond the papers: docs/robust.md. `general` and `adapted` are there to compare with.
# They train alike, but process text and adapt as the paper does. SEARCH=1 searches over `robust-1`.
extends: ja-en
only: [adapted, robust, combined]

corpora:
  noisy: {tag: reddit}
  reddit: {catalogue: mtnt-monolingual-en, back_translate: reverse, tag: synthetic}

# Japanese dates change their order and their words in translation.
text: {copy_numbers: false}
decoding: {tag: reddit, length_penalty: [1, 0.6, 1.4]}
scoring: {baseline: adapted, max_general_loss: 0.5}

systems:
  reverse: {optional: true, train: &text [general, ted, jesc, noisy]}
  robust-1: &stage-1
    train: *text
    text: &tagged {tags: [reddit, synthetic]}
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
    text: {<<: *tagged, preset: sentencepiece}
  robust-sp: {<<: *stage-2, continue_from: robust-sp-1}
  combined: {combine: [robust, robust-sp], method: rescore}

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
      robust-1: {train: *demo, text: {rare_below: 3}}
      robust: &tiny {weights: {reddit: 1}, interpolate: [0.5, 1], training: *tiny-stage-2}
      robust-sp-1: {train: *demo, text: {size: 1200, rare_below: 3}}
      robust-sp: *tiny

  small:
    corpora:
      general: {sample: {size: 150000}}
      # All input gets the tag, so all everyday text has it. Otherwise the tag would hide what that text taught.
      tatoeba: {sample: {size: 60000}, tag: reddit}
      jesc: {sample: {size: 100000}, tag: reddit}
      reddit: {sample: {size: 20000}}
    training: {preset: muon-hour, decay_updates: 3000, checkpoint_every: 600}
    decoding: {beam: 10, split_above: 15, length_penalty: [1, 1.5, 2]}
    search: {space: {preset: muon-small}, rungs: [0.2, 0.4]}
    systems:
      adapted: {training: &small-stage-2 {preset: cpu-stage-2}}
      reverse: {train: &small-text [general, tatoeba, jesc, noisy], training: {preset: muon-minutes}}
      robust-1: {train: *small-text, text: {rare_below: 3}}
      robust: &small {weights: {reddit: 0.25}, interpolate: [0.5, 1], training: *small-stage-2}
      robust-sp-1:
        train: *small-text
        # Rare kanji, which stray into the English side too, are spelled as bytes.
        text: {shared: false, size: 8000, target_size: 3000, character_coverage: 0.998, rare_below: 3}
        # The smaller target vocabulary makes each update quicker.
        training: {decay_updates: 4200}
      robust-sp: *small

  paper: {}
