# Japanese to English: Post and Duh 2019, section 3. A random search over stage 1, continued training
# of the top 5, and an ensemble of 4. With SEARCH=0, system a of their Table 5 alone.
pair: ja-en

corpora:
  general: {catalogue: kftt-train}
  general-valid: {catalogue: kftt-dev}
  general-test: {catalogue: kftt-test}
  ted: {catalogue: ted-train}
  ted-valid: {catalogue: ted-tst2014}
  jesc: {catalogue: jesc-train}
  jesc-valid: {catalogue: jesc-dev}
  noisy: {catalogue: mtnt-train}
  noisy-valid: {catalogue: mtnt-valid}
  noisy-test: {catalogue: mtnt-test}

# All four together are the paper's Valid-ALL.
validation: {in-domain: [noisy-valid], general: [general-valid, ted-valid, jesc-valid]}
tests: {in-domain: [noisy-test], general: [general-test]}

# To train a KyTea model from, if its default one cannot be had.
kytea: {catalogue: kftt-segmented}

text: {preset: kytea-bpe}
model: {preset: jhu-ja-en}
training: {preset: jhu-stage-1}
decoding: {beam: 5}

# As in the paper, the systems go without our safeguards. They can lose links, emoji and numbers, and the best
# one is chosen however much general text it has forgotten. ja-en-robust has the safeguards.
scoring: {max_general_loss: null}
systems:
  general:
    train: [general, ted, jesc, noisy]
    harden: false
    text: {protect: false, faithful: false, inline_casing: false}
  adapted:
    continue_from: general
    train: [noisy]
    validate_on: [noisy-valid]
    training: {preset: jhu-stage-2}

search:
  enabled: true
  space: {preset: jhu}
  sampler: random
  trials: 40
  top: 5
  ensemble: 4

submissions:
  blind:
    catalogue: mtnt2019
    formats: [txt, sgm, xml, jsonl]

scales:
  demo:
    corpora:
      general: {generate: {domain: plain, split: train, size: 15000}}
      general-valid: {generate: {domain: plain, split: valid, size: 150}}
      general-test: {generate: {domain: plain, split: test, size: 200}}
      ted: null
      ted-valid: null
      jesc: null
      jesc-valid: null
      noisy: {generate: {domain: chat, split: train, size: 2000}}
      noisy-valid: {generate: {domain: chat, split: valid, size: 150}}
      noisy-test: {generate: {domain: chat, split: test, size: 200}}
      blind: {generate: {domain: chat, split: blind, size: 100}}
    validation: {general: [general-valid]}
    kytea: {model: trained, generate: 1500}
    text: {size: 900}
    model: {preset: tiny, tying: target}
    training: {preset: cpu-minutes, warmup: 100, decay_updates: 1200, checkpoint_every: 100}
    systems:
      general: {train: [general, noisy]}
      adapted:
        training: {preset: cpu-minutes, learning_rate: 0.003, warmup: 20, decay_updates: 200, checkpoint_every: 50}
    search: {space: {preset: tiny}, trials: 8, batch: 4, rungs: [0.17, 0.33]}
    submissions:
      blind: {corpus: blind}
    resources: {threads: 1}

  small:
    corpora:
      general: {sample: {size: 90000}}
      # In place of TED, whose address may be dead.
      tatoeba: {catalogue: tatoeba-ja, sample: {size: 60000}}
      ted: null
      ted-valid: null
      jesc: {sample: {size: 100000}}
    validation: {general: [general-valid, jesc-valid]}
    text: {size: 4000}
    model: {preset: small, tying: target}
    training: {preset: muon-hour, warmup: 40, decay_updates: 1200, checkpoint_every: 120}
    decoding: {split_above: 15}
    systems:
      general: {train: [general, tatoeba, jesc, noisy]}
      adapted:
        training:
          {preset: cpu-continued, learning_rate: 0.0004, label_smoothing: 0, sampled_softmax: true, cpu_bfloat16: true}
    search: {space: {preset: muon-small}, trials: 12, batch: 4, rungs: [0.1]}
    resources: {threads: 1}

  paper:
    # As in the paper, stage 2 runs at each trial's own learning rate.
    search: {stage_2_inherits: true}
