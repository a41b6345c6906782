# Depth and noised training with characters. Each model sees the text of de-en-tatoeba.yaml about once, because
# a deep one would take three hours with the whole of `characters-hour`.
extends: de-en-tatoeba.yaml

tests: {general: []}
training: {learning_rate: 0.008, muon_momentum: 0.92, decay_updates: 1800, checkpoint_every: 300}

studies:
  low:
    vocabulary: null
    domains: null
    noise:
      vocabularies: [characters]
      levels: [0.05, 0.1]
      natural_catalogue: null
      training: {vocabularies: [characters]}
    depth: {vocabularies: [characters], layers: [12]}

submissions:
  blind: null
