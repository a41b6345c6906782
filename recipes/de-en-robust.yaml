# German to English, beyond the papers: docs/robust.md. `low` stays, to compare with. The catalogue has no
# German from Reddit, so there is no second stage.
extends: de-en
only: [low, robust, combined]
studies: null
published: null

misspellings: {catalogue: natural-noise-de}

systems:
  robust: &robust
    train: [low-train]
    validate_on: [low-valid]
    average: 3
    text: &marked {protect: true, inline_casing: true}
  robust-chars:
    <<: *robust
    text: {<<: *marked, preset: characters}
    model: {max_length: 1250}
  combined: {combine: [robust, robust-chars], method: rescore}

search: {stage_1: robust}
card: {systems: [robust, low]}

scales:
  demo:
    misspellings: {file: demo-misspellings.de.txt}
    systems:
      robust-chars: {model: {max_length: 200}}
  small:
    systems:
      robust-chars: {model: {max_length: 495}, decoding: {split_above: 150}}
  paper: {}
