# German to English, beyond the papers: docs/robust.md. The paper's `low` stays, to compare with. The
# catalogue has no German from Reddit, so there is no second stage.
extends: de-en
only: [low, robust, combined]
studies: null
published: null

misspellings: {catalogue: natural-noise-de}

systems:
  robust: &robust
    train: [low-train]
    validate_on: [low-valid]
    decoding: &chosen {length_penalty: [1, 0.6, 1.4]}
  # A combination gains only from members of similar quality, which a character model is not at this size.
  robust-sp:
    <<: *robust
    text: {tokenizer: none, subwords: sentencepiece, allow_smaller: true}
  combined: {combine: [robust, robust-sp], method: rescore, decoding: *chosen}

search: {stage_1: robust}
card: {systems: [robust, low]}

scales:
  demo:
    misspellings: {file: demo-misspellings.de.txt}
    systems:
      robust: &tiny {text: {rare_below: 3}, model: {norm: pre}, training: {preset: muon-tiny}}
      robust-sp: {<<: *tiny, text: {rare_below: 3, size: 700}}
    search: {space: {preset: muon-tiny}}
  small:
    systems:
      robust: &small
        train: [low-train, commentary]
        text: {size: 5000, rare_below: 3}
        training: {dropout: 0.1}
      robust-sp: *small
    search: {space: {preset: muon-small}}
  paper:
    systems:
      robust: &averaged {average: 3}
      robust-sp: *averaged
