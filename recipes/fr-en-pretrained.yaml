# French to English from a pretrained model: bare, hardened, and trained further on Reddit text.
# For another model: ARGS="--set systems.base.pretrained=NAME". See docs/pretrained.md.
# Many OPUS-MT models exist only as a pickle. With `allow_pickle`, torch reads its tensors, but no code.
pair: fr-en

corpora:
  general: {catalogue: news-commentary-v10}
  noisy: {catalogue: mtnt-train}
  noisy-valid: {catalogue: mtnt-valid}
  noisy-test: {catalogue: mtnt-test}
  general-valid: {catalogue: newsdiscussdev2015}
  general-test: {catalogue: newsdiscusstest2015}

validation: {in-domain: [noisy-valid], general: [general-valid]}
tests: {in-domain: [noisy-test], general: [general-test]}

training: {preset: pretrained}
decoding: {beam: 4, length_penalty: [1, 0.6, 1.4]}

systems:
  base: {harden: false}
  safe: {based_on: base, harden: true}
  adapted:
    continue_from: safe
    train: [noisy]
    mix: 0.25
    mix_from: [general]
    interpolate: true
    validate_on: [noisy-valid]

# With SEARCH=1 the trials take the place of `adapted`, and the best are combined.
search:
  space: {training: {learning_rate: {low: 0.00001, high: 0.0003, log: true}, dropout: [0.0, 0.1, 0.2]}}
  trials: 12
  top: 3
  ensemble: 3

card: {systems: [safe, base]}

submissions:
  blind:
    catalogue: mtnt2019
    formats: [txt, sgm, xml, jsonl]

scales:
  demo:
    corpora:
      general: {generate: {domain: plain, split: train, size: 2000, seed: 2}}
      noisy: {generate: {domain: chat, split: train, size: 3000}}
      noisy-valid: {generate: {domain: chat, split: valid, size: 100}}
      noisy-test: {generate: {domain: chat, split: test, size: 150}}
      general-valid: {generate: {domain: plain, split: valid, size: 100}}
      general-test: {generate: {domain: plain, split: test, size: 150}}
      blind: {generate: {domain: chat, split: blind, size: 100}}
    training: {preset: pretrained-cpu, learning_rate: 0.004, batch_tokens: 512, decay_updates: 300, checkpoint_every: 100}
    decoding: {beam: 2, length_penalty: 1}
    systems:
      base: {pretrained: demo}
      adapted: {mix: 1, interpolate: [0.5, 1]}
    search: &few
      space: {training: {learning_rate: {low: 0.0005, high: 0.005, log: true}, dropout: [0.0, 0.1]}}
      trials: 4
      top: 2
      ensemble: 2
      rungs: [0.34]
    submissions:
      blind: {corpus: blind}
    resources: {threads: 1}

  small:
    corpora:
      general: {sample: {size: 20000}}
      noisy-valid: {sample: {size: 400}}
      general-valid: {sample: {size: 400}}
    training: {preset: pretrained-cpu}
    decoding: {beam: 2}
    systems:
      base: {pretrained: {name: Helsinki-NLP/opus-mt-fr-en, allow_pickle: true}}
      adapted: {mix: 0.1, interpolate: [0.5, 0.75, 1]}
    search: *few
    card: null

  paper:
    systems:
      base: {pretrained: {name: Helsinki-NLP/opus-mt-tc-big-fr-en, allow_pickle: true}}
