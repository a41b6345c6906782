# The vocabularies of de-en-tatoeba and one more, combined. Run that first, in the default work folder.
extends: de-en-tatoeba.yaml
scale: small
studies: null
submissions: null
tests: {general: [tatoeba]}
scoring: {baseline: bpe-5000}

systems:
  low: null
  high: null
  bpe-1000: {folder: ../work/de-en-tatoeba-small/systems/low-1000}
  bpe-5000: {folder: ../work/de-en-tatoeba-small/systems/low-5000}
  chars: {folder: ../work/de-en-tatoeba-small/systems/low-chars}
  mbr: {combine: &members [bpe-1000, bpe-5000, chars]}
  rescore: {combine: *members, method: rescore}
  sentencepiece:
    train: [low-train]
    validate_on: [low-valid]
    average: 3
    text: {preset: sentencepiece, size: 5000}
  mbr-of-two: {combine: &two [bpe-5000, sentencepiece]}
  rescore-of-two: {combine: *two, method: rescore}
