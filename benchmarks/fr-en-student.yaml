# Two students of the robust stage 1. docs/results.md has the figures.
extends: fr-en-robust.yaml
only: [student, smaller-student]

corpora:
  europarl-part: {source: europarl-fr-en/part0.fr.gz, target: europarl-fr-en/part0.en.gz, lines: {first: 100000}}

systems:
  # A narrower beam in int8 writes the student's text sooner.
  teacher: {optional: true, based_on: robust-1, decoding: {beam: 4, length_penalty: 3, int8: true}}
  student: &student
    distil_from: teacher
    train: [europarl-part, tatoeba, subtitles, dialogue, news2008, news2009, news2010, news2011, news2012, news2013, noisy, noisy-2]
    weights: {subtitles: 2, dialogue: 3, news2008: 3, news2009: 3, news2010: 3, news2011: 3, news2012: 3, news2013: 3, noisy: 3, noisy-2: 3}
    validate_on: [general-valid]
    text: {tags: [reddit], learn_from: []}
    model: {encoder_layers: 3, decoder_layers: 1}
    against: robust-1
  smaller-student: {<<: *student, model: {encoder_layers: 1, decoder_layers: 1}}
