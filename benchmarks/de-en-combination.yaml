# The three vocabularies of de-en-tatoeba, combined. In the same work folder, nothing is trained again.
extends: de-en-tatoeba.yaml
scale: small
studies: null
submissions: null
only: [mbr, rescore]
tests: {general: [tatoeba]}
scoring: {baseline: bpe-1000}

systems:
  bpe-1000: &low {train: [low-train], validate_on: [low-valid], average: 3}
  bpe-5000: {<<: *low, text: {size: 5000}}
  chars:
    <<: *low
    text: {preset: characters}
    model: {max_length: 495}
    decoding: {split_above: 150}
  mbr: {combine: &members [bpe-1000, bpe-5000, chars]}
  rescore: {combine: *members, method: rescore}
