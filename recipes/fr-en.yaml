# French to English: Post and Duh 2019, section 2. A system for every row of Tables 2 and 3, and as our
# additions, continued training and an ensemble. ONLY=all makes every row, and ONLY=sp24k+both one.
pair: fr-en

corpora:
  general: {catalogue: europarl-v7}
  news: {catalogue: news-commentary-v10}
  crawl: {catalogue: commoncrawl, filter: true}
  giga: {catalogue: giga-fren, filter: true}
  un: {catalogue: un, filter: true}
  noisy: {catalogue: mtnt-train}
  noisy-reversed: {catalogue: mtnt-train-reversed}
  noisy-valid: {catalogue: mtnt-valid}
  noisy-test: {catalogue: mtnt-test}
  general-valid: {catalogue: newsdiscussdev2015}
  general-test: {catalogue: newsdiscusstest2015}

validation: {in-domain: [noisy-valid], general: [general-valid]}
tests: {in-domain: [noisy-test], general: [general-test]}

filtering: {scorer: 4-layers, threshold: 0.1, sample: 1000000, same_numbers: false}

text:
  preset: sentencepiece
  # The in-domain text too, or continued training could never produce its emoji.
  learn_from: [general, news, noisy]
model: {preset: jhu-fr-en}
training: {preset: jhu-fr-en}
decoding: {beam: 12, length_penalty: [1, 0.6, 1.4]}

systems:
  # Table 2. Each row learns its subwords from its own training text. As in the paper, the rows go without
  # our safeguards, so they can lose links, emoji and numbers, and they fail on upper-case text.
  4-layers:
    <<: &bpe-row
      optional: true
      harden: false
      text:
        <<: &bare {protect: false, faithful: false, inline_casing: false, rare_below: 0, learn_from: []}
        preset: moses-bpe
      decoding: &no-choice {length_penalty: 1}
    label: 4 layers (BPE)
    train: &clean [general, news]
    model: {encoder_layers: 4, decoder_layers: 4}
  6-layers: {<<: *bpe-row, label: 6 layers (BPE), train: *clean, against: 4-layers}
  bpe+mtnt: {<<: *bpe-row, label: + MTNT, train: [general, news, noisy, noisy-reversed], against: 6-layers}
  bpe+filter: {<<: *bpe-row, label: + filter, train: &filter [general, news, crawl, giga, un], against: 6-layers}
  bpe+both:
    <<: *bpe-row
    label: + both
    train: &both [general, news, crawl, giga, un, noisy, noisy-reversed]
    against: bpe+filter

  # Table 3, with subword regularisation. The 24k systems are also the last two rows of Table 2.
  sp8k+filter:
    <<: &sampled {optional: true, harden: false, training: {sampling: {alpha: 0.5}}, decoding: *no-choice}
    train: *filter
    text: &8k {<<: *bare, size: 8000}
    against: bpe+filter
  sp8k+both: {<<: *sampled, train: *both, text: *8k, against: sp8k+filter}
  sp16k+filter: {<<: *sampled, train: *filter, text: &16k {<<: *bare, size: 16000}, against: bpe+filter}
  sp16k+both: {<<: *sampled, train: *both, text: *16k, against: sp16k+filter}
  sp24k+filter: {<<: *sampled, train: *filter, text: &24k {<<: *bare, size: 24000}, against: bpe+filter}
  sp24k+both: {<<: *sampled, train: *both, text: *24k, against: sp24k+filter}
  sp32k+filter: {<<: *sampled, train: *filter, text: &32k {<<: *bare, size: 32000}, against: bpe+filter}
  sp32k+both: {<<: *sampled, train: *both, text: *32k, against: sp32k+filter}

  # Ours, after the paper's Japanese systems, with the best settings that we know.
  general:
    label: stage 1 (our addition)
    train: *filter
    validate_on: [general-valid]
  general-2:
    label: another seed (our addition)
    train: *filter
    validate_on: [general-valid]
    training: {seed: 14}
  adapted: &adapted
    label: continued training (our addition)
    continue_from: general
    train: [noisy]
    mix: 1
    interpolate: true
    validate_on: [noisy-valid]
    training: {preset: jhu-stage-2, learning_rate: 0.0002}
  adapted-2: {<<: *adapted, continue_from: general-2}
  ensemble:
    label: ensemble (our addition)
    ensemble: [adapted, adapted-2]

# With SEARCH=1 the trials take the place of `general`, `adapted` and `ensemble`. The other two stay, as
# the baseline that the search has to beat.
search:
  space: {preset: jhu}

submissions:
  blind:
    catalogue: mtnt2019
    formats: [txt, sgm, xml, jsonl]

scales:
  demo:
    corpora:
      general: {generate: {domain: plain, split: train, size: 12000}}
      news: {generate: {domain: plain, split: train, size: 2000, seed: 2}}
      crawl: {generate: {domain: plain, split: train, size: 4000, seed: 3}, pollute: {share: 0.3}}
      giga: {generate: {domain: plain, split: train, size: 4000, seed: 4}, pollute: {share: 0.4}}
      un: {generate: {domain: plain, split: train, size: 4000, seed: 5}, pollute: {share: 0.5}}
      noisy: {generate: {domain: chat, split: train, size: 3000}}
      noisy-reversed: {generate: {domain: chat, split: train, size: 1000, seed: 2}}
      noisy-valid: {generate: {domain: chat, split: valid, size: 200}}
      noisy-test: {generate: {domain: chat, split: test, size: 300}}
      general-valid: {generate: {domain: plain, split: valid, size: 200}}
      general-test: {generate: {domain: plain, split: test, size: 300}}
      blind: {generate: {domain: chat, split: blind, size: 100}}
    filtering: {keep: 0.5}
    text: {size: 900, rare_below: 3}
    model: {preset: tiny}
    training: {preset: muon-tiny, decay_updates: 300, checkpoint_every: 50}
    # The generated references have capitals, also where the source is all in lower case.
    decoding: {beam: 4, length_penalty: [1, 1.4], keep_case: [upper]}
    systems:
      # The paper's rows train with Adam.
      4-layers:
        text: {size: 700}
        model: &shallow {encoder_layers: 1, decoder_layers: 1}
        training: {preset: cpu-minutes, decay_updates: 1000}
      6-layers: &demo-bpe {text: {size: 700}, training: &adam {preset: cpu-minutes, decay_updates: 1600}}
      bpe+mtnt: *demo-bpe
      bpe+filter: *demo-bpe
      bpe+both: *demo-bpe
      sp8k+filter: &600 {text: {size: 600}, training: &sampled-adam {<<: *adam, sampling: {alpha: 0.5}}}
      sp8k+both: *600
      sp16k+filter: &700 {text: {size: 700}, training: *sampled-adam}
      sp16k+both: *700
      sp24k+filter: &800 {text: {size: 800}, training: *sampled-adam}
      sp24k+both: *800
      sp32k+filter: &900 {text: {size: 900}, training: *sampled-adam}
      sp32k+both: *900
      adapted: &tiny-stage-2 {training: {preset: muon-tiny-stage-2}, interpolate: [0.5, 1]}
      adapted-2: *tiny-stage-2
    search: {space: {preset: muon-tiny}, trials: 8, batch: 4, rungs: [0.34, 0.67]}
    submissions:
      blind: {corpus: blind}
    # One thread for each step gives the same figures whatever order the steps start in.
    resources: {threads: 1}

  # Tatoeba stands in for Europarl, and Common Crawl is the one filtered corpus: a sixth of the download.
  small:
    corpora:
      general: {catalogue: tatoeba-fr, sample: {size: 120000}}
      news: {sample: {size: 180000}}
      crawl: {sample: {size: 40000}}
    filtering: {keep: 0.5}
    # A model this small does better to copy a rare word or a number than to guess at it.
    text: {size: 4000, rare_below: 3}
    model: {preset: small}
    training: {preset: muon-hour}
    decoding: {split_above: 30, length_penalty: [1, 1.4, 1.8, 2.2]}
    systems:
      4-layers: {text: {size: 4000}, model: *shallow, training: {preset: cpu-half-hour, decay_updates: 5000}}
      6-layers: &small-bpe {text: {size: 4000}, training: {preset: cpu-half-hour}}
      bpe+mtnt: *small-bpe
      bpe+filter: {<<: *small-bpe, train: &small-filter [general, news, crawl]}
      bpe+both: {<<: *small-bpe, train: &small-both [general, news, crawl, noisy, noisy-reversed]}
      sp8k+filter:
        <<: &1000 {text: {size: 1000}, training: &small-adam {preset: cpu-half-hour, sampling: {alpha: 0.5}}}
        train: *small-filter
      sp8k+both: {<<: *1000, train: *small-both}
      sp16k+filter: {text: {size: 2000}, training: *small-adam, train: *small-filter}
      sp16k+both: {text: {size: 2000}, training: *small-adam, train: *small-both}
      sp24k+filter: {text: {size: 3000}, training: *small-adam, train: *small-filter}
      sp24k+both: {text: {size: 3000}, training: *small-adam, train: *small-both}
      sp32k+filter: {text: {size: 4000}, training: *small-adam, train: *small-filter}
      sp32k+both: {text: {size: 4000}, training: *small-adam, train: *small-both}
      general: {train: *small-filter}
      general-2: {train: *small-filter}
      adapted: &small-stage-2 {training: {preset: cpu-stage-2}, interpolate: [0.5, 1]}
      adapted-2: *small-stage-2
    search: {space: {preset: muon-small}, trials: 8, batch: 4, rungs: [0.14, 0.28]}
    resources: {threads: 1}

  paper:
    only: all
    published:
      source: Post and Duh 2019, Tables 2 and 3
      bleu:
        4-layers: {general-test: 31.6, noisy-test: 27.9}
        6-layers: {general-test: 32.7, noisy-test: 27.9}
        bpe+mtnt: {general-test: 32.6, noisy-test: 32.9}
        bpe+filter: {general-test: 36.4, noisy-test: 33.7}
        bpe+both: {general-test: 37.2, noisy-test: 39.9}
        sp8k+filter: {general-test: 36.0, noisy-test: 33.9}
        sp8k+both: {general-test: 36.5, noisy-test: 38.7}
        sp16k+filter: {general-test: 36.2, noisy-test: 33.9}
        sp16k+both: {general-test: 36.9, noisy-test: 39.7}
        sp24k+filter: {general-test: 36.5, noisy-test: 34.5}
        sp24k+both: {general-test: 37.2, noisy-test: 40.0}
