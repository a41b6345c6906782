# The robust recipe against the paper's, with the same model, data and number of updates. docs/robust.md has
# its figures, and docs/results.md the layout of the data folder.
extends: fr-en-robust
scale: small
only: [adapted, robust, adapted-2, robust-2]

corpora:
  general: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {skip: 1500, size: 60000}}
  tatoeba-valid: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 500}}
  tatoeba-test: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  news2008: {source: news/fr-en/news-test2008.fr.gz, target: news/fr-en/news-test2008.en.gz}
  news2009: {source: news/fr-en/newstest2009.fr.gz, target: news/fr-en/newstest2009.en.gz}
  news2010: {source: news/fr-en/newstest2010.fr.gz, target: news/fr-en/newstest2010.en.gz}
  news2011: {source: news/fr-en/newstest2011.fr.gz, target: news/fr-en/newstest2011.en.gz}
  news2012: {source: news/fr-en/newstest2012.fr.gz, target: news/fr-en/newstest2012.en.gz}
  news2013: {source: news/fr-en/newstest2013.fr.gz, target: news/fr-en/newstest2013.en.gz}
  noisy: {file: mtnt-fr/valid.en-fr.tsv, columns: [3, 2], normalize_target: true}
  noisy-2: {file: mtnt-fr/test.en-fr.tsv, columns: [3, 2], normalize_target: true, tag: reddit}
  reddit: {monolingual: mtnt-ja/train.ja-en.tsv, column: 3, normalize_target: true}
  noisy-valid: {file: mtnt-fr/valid.fr-en.tsv}
  mtnt-test: {file: mtnt-fr/test.fr-en.tsv}
  general-valid: {source: news/fr-en/newstest2014.fr, target: news/fr-en/newstest2014.en, sample: {size: 500}}
  newsdiscusstest2015: {source: news/fr-en/newsdiscusstest2015.fr, target: news/fr-en/newsdiscusstest2015.en}

validation: {general: [general-valid, tatoeba-valid]}
tests: {in-domain: [mtnt-test], general: [newsdiscusstest2015, tatoeba-test]}
misspellings: {file: natural-noise/fr.natural.gz}

text:
  learn_from: &text [general, news2008, news2009, news2010, news2011, news2012, news2013, noisy, noisy-2]
training: {warmup: 300, decay_updates: 3000}
decoding: {length_penalty: 1.4}

systems:
  general: &general {train: *text, validate_on: [general-valid]}
  adapted: &adapted
    train: [noisy, noisy-2]
    training: &short {checkpoint_every: 50, max_checkpoints: 6}
  reverse: {train: *text, training: {decay_updates: 1500}}
  robust-1:
    <<: *general
    text: &marked {protect: true, inline_casing: true, rare_below: 5, tags: [reddit, synthetic], learn_from: *text}
  robust: &robust
    continue_from: robust-1
    train: [noisy, noisy-2, reddit]
    validate_on: [noisy-valid]
    weights: {reddit: 0.25}
    mix: 1
    interpolate: [0.5, 1]
    training: {<<: *short, preset: cpu-continued}

  # The second seed.
  general-2: *general
  adapted-2: *adapted
  robust-1-2: {<<: *general, text: *marked, training: {seed: 14}}
  robust-2: {<<: *robust, continue_from: robust-1-2}

card: null
submissions: null
