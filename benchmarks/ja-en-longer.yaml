# The robust recipe alone, with more text and updates, and its two vocabularies combined.
# docs/results.md has the figures and the layout of the data folder.
extends: ja-en-robust.yaml
only: [robust-1, robust-sp-1, rescored]
scoring: {baseline: robust-1}
corpora:
  general: {sample: {size: 150000}}
  # All input gets the tag, so all everyday text has it. Otherwise the tag would hide what that text taught.
  tatoeba: {tag: reddit}
  dialogue: {tag: reddit}
training: {warmup: 150, decay_updates: 3000, checkpoint_every: 600, cpu_bfloat16: true}
decoding: {beam: 10, split_above: 15}
systems:
  robust-1: {against: null}
  robust-sp-1:
    train: [general, tatoeba, dialogue, noisy, noisy-2]
    weights: {tatoeba: 3, dialogue: 4, noisy: 4, noisy-2: 4}
    text:
      preset: sentencepiece
      shared: false
      size: 8000
      target_size: 3000
      # Rare kanji, which stray into the English side too, are spelled as bytes.
      character_coverage: 0.998
      protect: true
      inline_casing: true
      rare_below: 3
      tags: [reddit]
    # The smaller target vocabulary makes each update quicker.
    training: {decay_updates: 4200}
  rescored: {combine: [robust-1, robust-sp-1], method: rescore}
