# Noised training, and depth with characters. A deep model would take three hours with the text and settings
# of de-en-tatoeba.yaml, so these are half as wide, and learn only the shortest pairs, which come first.
extends: de-en-tatoeba.yaml

corpora:
  low-train: &shortest {lines: {first: 40000}}
  low-valid: {<<: *shortest, sample: {size: 300}}
  low-test: *shortest

tests: {general: []}
model: {size: 64, feed_forward: 256}
training: {batch_tokens: 2048, learning_rate: 0.008, muon_momentum: 0.92, decay_updates: 2400, checkpoint_every: 400}

systems:
  low: {train: [low-train]}

studies:
  low:
    tune: {training: {decay_updates: [1200]}}
    vocabulary: null
    domains: null
    noise:
      vocabularies: &two [characters, 2000]
      levels: [0.05, 0.1]
      natural_catalogue: null
      training: {vocabularies: *two, kinds: [all]}
    depth: {vocabularies: [characters], layers: [12]}

submissions:
  blind: null
