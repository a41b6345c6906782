# The vocabularies of de-en-tatoeba and one more, combined. docs/results.md has its figures.
extends: de-en-tatoeba.yaml
scale: small
studies: null
submissions: null
tests: {general: [tatoeba]}
text: {protect: false, faithful: false, inline_casing: false}
scoring: {baseline: bpe-5000}

systems:
  low: null
  high: null
  bpe-1000: &low {train: [low-train], validate_on: [low-valid], average: 3, harden: false}
  bpe-5000: {<<: *low, text: {size: 5000}}
  sentencepiece: {<<: *low, text: {preset: sentencepiece, size: 5000}}
  chars: {<<: *low, text: {preset: characters}}
  mbr: {combine: &three [bpe-1000, bpe-5000, chars], method: mbr}
  rescore: {combine: *three, method: rescore}
  mbr-of-two: {combine: &two [bpe-5000, sentencepiece], method: mbr}
  rescore-of-two: {combine: *two, method: rescore}
