# Is filtering better than chance? Half of a real corpus is spoiled; one system trains on the half that
# the filter keeps, and one on a random sample of the same size. docs/results.md has the figures.
extends: fr-en-tatoeba.yaml

corpora:
  # The Tatoeba pairs that the scorers have not seen.
  polluted: &polluted
    file: tatoeba/en-fr.tsv.gz
    columns: [2, 1]
    sample: {skip: 81000, size: 60000}
    pollute: {share: 0.5, foreign: german}
    filter: {keep: 0.5}
  polluted-control: {<<: *polluted, filter: {keep: 0.5, control: true}}
  german: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {size: 20000}}

filtering: {scorer: general}

only: [random, filtered]
systems:
  random:
    <<: &short {harden: false, training: {decay_updates: 2000, warmup: 200, checkpoint_every: 250}}
    train: [polluted-control]
  filtered: {<<: *short, train: [polluted]}

submissions: null
