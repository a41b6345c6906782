# How `jhu-robust filter --clean` trains its two models. The command fills in the pair and the files.
scale: small
corpora:
  clean: {sample: {skip: 300}}
  valid: {sample: {size: 300}}
validation: {general: [valid]}
tests: {}
text: {preset: sentencepiece, allow_smaller: true}
systems:
  scorer: {train: [clean]}
filtering: {scorer: scorer}

# A pair that is longer than `max_length` cannot be scored, and would be dropped.
scales:
  demo:
    corpora: {clean: {sample: {size: 20000}}}
    text: {size: 1000}
    model: {preset: tiny, max_length: 256}
    training: {preset: cpu-minutes}
    resources: {threads: 1}
  small:
    corpora: {clean: {sample: {size: 100000}}}
    text: {size: 4000}
    model: {preset: small, max_length: 256}
    training: {preset: cpu-half-hour, patience: 3}
  paper:
    corpora: {clean: {sample: {size: 3000000}}}
    text: {preset: moses-bpe}
    model: {preset: jhu-fr-en, encoder_layers: 4, decoder_layers: 4}
    training: {preset: jhu-fr-en}
