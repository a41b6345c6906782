# French to English: two general systems, each continued on in-domain text, and their ensemble.
# The general system at paper scale is the "6 layers (BPE)" row of Post and Duh 2019, Table 2.
# Continued training and the ensemble follow their Japanese systems; for French they are our addition.
pair: fr-en

# Paths are those inside the official archives, unpacked into the folder given as --data.
corpora:
  general:
    source: training/europarl-v7.fr-en.fr
    target: training/europarl-v7.fr-en.en
  news:
    source: news-commentary-v10.fr-en.fr
    target: news-commentary-v10.fr-en.en
  noisy: {file: MTNT/train/train.fr-en.tsv}
  noisy-valid: {file: MTNT/valid/valid.fr-en.tsv}
  noisy-test: {file: MTNT/test/test.fr-en.tsv}
  general-valid:
    source: dev/newsdiscussdev2015-fren-src.fr.sgm
    target: dev/newsdiscussdev2015-fren-ref.en.sgm
  general-test:
    source: test/newsdiscusstest2015-fren-src.fr.sgm
    target: test/newsdiscusstest2015-fren-ref.en.sgm

validation: {in-domain: [noisy-valid], general: [general-valid]}
tests: {in-domain: [noisy-test], general: [general-test]}

text:
  preset: moses-bpe
  # The in-domain text too, or continued training could never produce its emoji.
  learn_from: [general, news, noisy]
model: {preset: jhu-fr-en}
training: {preset: jhu-fr-en}
decoding: {beam: 12}

systems:
  general:
    train: [general, news]
    validate_on: [general-valid]
  general-2:
    train: [general, news]
    validate_on: [general-valid]
    training: {seed: 14}
  adapted:
    continue_from: general
    train: [noisy]
    validate_on: [noisy-valid]
    training: {preset: jhu-stage-2, learning_rate: 0.0002}
  adapted-2:
    continue_from: general-2
    train: [noisy]
    validate_on: [noisy-valid]
    training: {preset: jhu-stage-2, learning_rate: 0.0002}
  ensemble:
    ensemble: [adapted, adapted-2]

# With SEARCH=1 the trials take the place of `general`, `adapted` and `ensemble`. The other two stay, as
# the baseline that the search has to beat.
search:
  space: {preset: jhu}

submissions:
  blind:
    source: MTNT2019/fr-en.final.tsv
    formats: [txt, sgm, xml, jsonl]

scales:
  demo:
    corpora:
      general: {generate: {domain: plain, split: train, size: 20000}}
      news: null
      noisy: {generate: {domain: chat, split: train, size: 3000}}
      noisy-valid: {generate: {domain: chat, split: valid, size: 200}}
      noisy-test: {generate: {domain: chat, split: test, size: 300}}
      general-valid: {generate: {domain: plain, split: valid, size: 200}}
      general-test: {generate: {domain: plain, split: test, size: 300}}
      blind: {generate: {domain: chat, split: blind, size: 100}}
    # The Moses pipeline would break every link in the chat register.
    text: {preset: sentencepiece, size: 900, learn_from: [general, noisy]}
    model: {preset: tiny}
    training: {preset: cpu-minutes}
    decoding: {beam: 4}
    systems:
      general: {train: [general]}
      general-2: {train: [general]}
      adapted: &minutes-continued
        training: {preset: cpu-minutes, learning_rate: 0.004, warmup: 30, decay_updates: 500, checkpoint_every: 50}
        average: 2
      adapted-2: *minutes-continued
    search: {space: {preset: tiny}, trials: 8, batch: 4, rungs: [0.1, 0.3], stage_2_inherits: false}
    submissions:
      blind: {corpus: blind}
    # One thread for each step gives the same figures whatever order the steps start in.
    resources: {threads: 1}

  small:
    corpora:
      general: {sample: {size: 30000}}
      news: {sample: {size: 30000}}
    text: {preset: sentencepiece, size: 4000}
    model: {preset: small}
    training: {preset: cpu-half-hour}
    decoding: {beam: 5, split_above: 30}
    systems:
      adapted: {training: {preset: cpu-continued}}
      adapted-2: {training: {preset: cpu-continued}}
    search: {space: {preset: small}, trials: 8, batch: 4, rungs: [0.07, 0.2], stage_2_inherits: false}
    resources: {threads: 1}

  paper: {}
