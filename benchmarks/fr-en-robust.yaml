# The robust recipe against the paper's, with the same model, data, optimiser and number of updates, and then
# their combination and two students. docs/results.md has the figures and the layout of the data folder.
# Nothing is back-translated: the data folder has too little Reddit text to pay for a reverse model.
pair: fr-en

corpora:
  europarl: {source: europarl-fr-en/part0.fr.gz, target: europarl-fr-en/part0.en.gz, lines: {first: 180000}}
  europarl-part: {source: europarl-fr-en/part0.fr.gz, target: europarl-fr-en/part0.en.gz, lines: {first: 100000}}
  # Cleaning drops every pair that shares either side with the held-out sample.
  tatoeba: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 120000}}
  tatoeba-test: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  subtitles: {source: informal-fr-en/subtitles.fr.gz, target: informal-fr-en/subtitles.en.gz}
  dialogue: {source: informal-fr-en/diabla.fr.gz, target: informal-fr-en/diabla.en.gz, normalize_target: true}
  news2008: {source: news/fr-en/news-test2008.fr.gz, target: news/fr-en/news-test2008.en.gz}
  news2009: {source: news/fr-en/newstest2009.fr.gz, target: news/fr-en/newstest2009.en.gz}
  news2010: {source: news/fr-en/newstest2010.fr.gz, target: news/fr-en/newstest2010.en.gz}
  news2011: {source: news/fr-en/newstest2011.fr.gz, target: news/fr-en/newstest2011.en.gz}
  news2012: {source: news/fr-en/newstest2012.fr.gz, target: news/fr-en/newstest2012.en.gz}
  news2013: {source: news/fr-en/newstest2013.fr.gz, target: news/fr-en/newstest2013.en.gz}
  # The other direction's files, reversed, are the only in-domain training text.
  noisy: {file: mtnt-fr/valid.en-fr.tsv, columns: [3, 2], normalize_target: true, tag: reddit}
  noisy-2: {file: mtnt-fr/test.en-fr.tsv, columns: [3, 2], normalize_target: true, tag: reddit}
  noisy-valid: {file: mtnt-fr/valid.fr-en.tsv}
  mtnt-test: {file: mtnt-fr/test.fr-en.tsv}
  general-valid: {source: news/fr-en/newsdiscussdev2015.fr, target: news/fr-en/newsdiscussdev2015.en}
  newsdiscusstest2015: {source: news/fr-en/newsdiscusstest2015.fr, target: news/fr-en/newsdiscusstest2015.en}

validation: {in-domain: [noisy-valid], general: [general-valid]}
tests: {in-domain: [mtnt-test], general: [newsdiscusstest2015, tatoeba-test]}
misspellings: {file: natural-noise/fr.natural.gz}

text: {preset: sentencepiece, size: 4000}
model: {preset: small}
training: {preset: muon-hour}
decoding: {beam: 5, length_penalty: 1.8, split_above: 30, tag: reddit}
scoring: {baseline: adapted, max_general_loss: 0.5}
resources: {threads: 1}

systems:
  general: &general
    train: [europarl, tatoeba, subtitles, dialogue, news2008, news2009, news2010, news2011, news2012, news2013, noisy, noisy-2]
    weights: &weights {subtitles: 2, dialogue: 3, news2008: 3, news2009: 3, news2010: 3, news2011: 3, news2012: 3, news2013: 3, noisy: 3, noisy-2: 3}
    validate_on: [general-valid]
  adapted: &adapted
    continue_from: general
    train: [noisy, noisy-2]
    validate_on: [noisy-valid]
    training: {preset: cpu-continued, dropout: 0, label_smoothing: 0, checkpoint_every: 50, max_checkpoints: 4}
  robust-1:
    <<: *general
    text: &marked {protect: true, inline_casing: true, rare_below: 3, tags: [reddit]}
    against: general
  robust: {<<: *adapted, continue_from: robust-1, mix: 1, interpolate: [0.5, 1]}
  no-copy: {based_on: robust, decoding: {rare_words: [mend]}}
  combined: {combine: [robust, adapted], method: rescore}

  # A narrower beam in int8 writes the student's text sooner.
  teacher: {optional: true, based_on: robust-1, decoding: {beam: 4, length_penalty: 3, int8: true}}
  student: &student
    distil_from: teacher
    train: [europarl-part, tatoeba, subtitles, dialogue, news2008, news2009, news2010, news2011, news2012, news2013, noisy, noisy-2]
    weights: *weights
    validate_on: [general-valid]
    text: *marked
    model: {encoder_layers: 3, decoder_layers: 1}
    against: robust-1
  smaller-student: {<<: *student, model: {encoder_layers: 1, decoder_layers: 1}}
