# German to English: Gupta et al. 2019, characters against BPE. STUDY=vocabulary, noise, domains or depth
# runs one study alone. `low` and `high` are the paper's two settings; the studies make their systems of them.
pair: de-en

corpora:
  low-train: {catalogue: iwslt14-train}
  low-valid: {catalogue: iwslt14-valid}
  low-test: {catalogue: iwslt14-test}
  europarl: {catalogue: europarl-v7}
  commoncrawl: {catalogue: commoncrawl}
  newstest2015: {catalogue: newstest2015}
  newstest2016: {catalogue: newstest2016}
  wmt-it: {catalogue: wmt16-it}
  # You must supply it: see `jhu-robust data list wmt18-biomedical`. Training does not wait for it.
  wmt-biomedical: {catalogue: wmt18-biomedical, allow_overlap: true}
  # As in the paper, `high` trains on these two, so its scores on them say nothing about unseen text.
  europarl-3k: {catalogue: europarl-v7, lines: {first: 3000}, allow_overlap: true}
  commoncrawl-3k: {catalogue: commoncrawl, lines: {first: 3000}, allow_overlap: true}

validation: {in-domain: [low-valid], general: [newstest2015]}
tests:
  in-domain: [low-test]
  general: [wmt-it, wmt-biomedical, newstest2016, europarl-3k, commoncrawl-3k]

text: {preset: moses-bpe, size: 5000}
model: {preset: gupta-low-resource}
training: {preset: gupta-low-resource}
decoding: {beam: 5}

# As in the paper, the systems go without our safeguards, so they can lose links, emoji and numbers, and they
# fail on upper-case text. de-en-robust has the safeguards.
systems:
  low:
    optional: true
    train: [low-train]
    validate_on: [low-valid]
    average: 3
    harden: false
    text: &bare {protect: false, faithful: false, inline_casing: false}
  high:
    harden: false
    text: *bare
    optional: true
    train: [europarl, commoncrawl]
    validate_on: [newstest2015]
    average: 3
    model: {preset: gupta-high-resource}
    training: {preset: gupta-high-resource}

studies:
  low:
    tune: {training: {dropout: [0.3, 0.4, 0.5], learning_rate: [0.0005, 0.001]}}
    vocabulary:
      vocabularies: &every [characters, 1000, 2000, 5000, 10000, 20000, 30000, 40000, 50000]
      seeds: 5
    noise:
      vocabularies: *every
      natural_catalogue: natural-noise-de
      training: {vocabularies: &three [characters, 5000, 30000]}
    domains: {vocabularies: *every}
    depth:
      vocabularies: [characters, 5000]
      layers: [6, 12, 16, 20, 24, 28, 32]
      post_layers: [6, 8, 10, 12, 14, 16]
      tune: {training: {dropout: [0.3, 0.4, 0.5]}}
  high:
    test: newstest2016
    tune: {training: {dropout: [0.1, 0.2, 0.3]}}
    vocabulary: {vocabularies: *three}
    noise: {vocabularies: *three, natural_catalogue: natural-noise-de}
    domains: {vocabularies: *three}
    depth: {vocabularies: *three, layers: [6, 12, 18, 24, 32], architectures: [pre, transparent]}

# SEARCH=1 adds a search over `low`.
search:
  space:
    model: {layers: [4, 6], feed_forward: [1024, 2048], heads: [4, 8]}
    training: {dropout: [0.3, 0.4, 0.5], learning_rate: [0.0005, 0.001]}

submissions:
  blind:
    catalogue: newstest2016
    formats: [txt, sgm, xml, jsonl]

scales:
  demo:
    corpora:
      low-train: {generate: {domain: plain, split: train, size: 4000, max_words: 6}}
      low-valid: {generate: {domain: plain, split: valid, size: 100, max_words: 6}}
      low-test: {generate: {domain: plain, split: test, size: 150, max_words: 6}}
      longer: {generate: {domain: plain, split: test, size: 100, max_words: 10, seed: 2}}
      chat: {generate: {domain: chat, split: test, size: 100, max_words: 6}}
      blind: {generate: {domain: plain, split: blind, size: 50, max_words: 6}}
    validation: {general: []}
    tests: {general: [longer, chat]}
    text: {size: 300}
    model: {preset: tiny, norm: post, decoder_layers: 2, max_length: 40}
    training: {preset: cpu-epochs, batch_tokens: 512, max_epochs: 10, learning_rate: 0.004, warmup: 200, dropout: 0.0}
    decoding: {beam: 2}
    studies:
      high: null
      low:
        tune: {training: {dropout: [0.0], learning_rate: [0.002, 0.004]}}
        vocabulary: {vocabularies: &demo [characters, 200, 1000], seeds: 2}
        noise:
          vocabularies: *demo
          natural_catalogue: null
          natural: demo-misspellings.de.txt
          training: {vocabularies: [characters, 1000], kinds: [all]}
        domains: {vocabularies: *demo}
        depth: {vocabularies: [1000], layers: [2, 6], post_layers: [], tune: {training: {dropout: [0.0]}}}
    search: &few {space: {preset: tiny}, trials: 4, top: 2, ensemble: 2, rungs: [0.3]}
    submissions:
      blind: {corpus: blind}
    resources: {threads: 1}

  # Tatoeba and some commentary stand in for IWSLT. Characters take an hour of one core in bfloat16, or three when deep.
  small:
    corpora:
      low-train: {catalogue: tatoeba-de, sample: {skip: 4000, size: 170000}}
      commentary: {catalogue: news-commentary-v10, sample: {size: 10000}}
      low-valid: {catalogue: tatoeba-de, sample: {skip: 3000, size: 1000}}
      low-test: {catalogue: tatoeba-de, sample: {size: 2000}}
      iwslt14: {catalogue: iwslt14-test, sample: {size: 500}}
      newstest2016: {sample: {size: 500}}
      wmt-it: {sample: {size: 500}}
    validation: {general: []}
    tests: {general: [iwslt14, wmt-it, newstest2016]}
    model: {preset: small}
    training: {preset: characters-hour}
    decoding: {split_above: 30}
    systems:
      # The rate falls to zero, so the last checkpoint is the best.
      low: {train: [low-train, commentary], average: 1}
    studies:
      high: null
      low:
        # Subwords see the text as often in far fewer updates.
        tune: {training: {decay_updates: [3200], dropout: [0.1], sampled_softmax: [true], learning_rate: null}}
        character_tune: {}
        vocabulary: {vocabularies: &small [characters, 1000, 5000, 30000], seeds: 2}
        noise: {vocabularies: *small, training: {vocabularies: [characters, 5000], kinds: [all]}}
        domains: {vocabularies: *small}
        depth: {vocabularies: [characters], layers: [12], post_layers: [], tune: null}
    search: {<<: *few, space: {preset: muon-small}}
    resources: {threads: 1}

  paper:
    # The submission is news.
    scoring: {choose_on: [newstest2015]}
    published:
      source: Gupta et al. 2019, Table 1
      bleu:
        low-chars: {low-test: 33.7}
        low-1000: {low-test: 34.0}
        low-2000: {low-test: 34.4}
        low-5000: {low-test: 35.0}
        low-10000: {low-test: 34.6}
        low-20000: {low-test: 30.5}
        low-30000: {low-test: 28.3}
        low-40000: {low-test: 27.1}
        low-50000: {low-test: 26.2}
        high-chars: {newstest2016: 36.3}
        high-5000: {newstest2016: 36.2}
        high-30000: {newstest2016: 37.2}
