# The robust recipe alone, with more updates. docs/results.md has the figures and the layout of the data folder.
extends: fr-en-robust.yaml
only: [robust]
scoring: {baseline: robust-1}
training: {decay_updates: 4800, checkpoint_every: 800}
systems:
  robust-1: {against: null}
