# The studies of de-en-tatoeba with larger models that train until they converge. It needs a GPU.
extends: de-en-tatoeba.yaml
submissions: null

model: {encoder_layers: 4, size: 256, feed_forward: 1024, heads: 8}
training: {batch_tokens: 16384, decay_updates: 4000, learning_rate: 0.006, checkpoint_every: 250}

studies:
  low:
    tune: {training: {dropout: [0.1, 0.25]}}
    vocabulary: {vocabularies: &two [characters, 5000], seeds: 1}
    noise: {vocabularies: *two, kinds: [all], training: null}
    domains: {vocabularies: *two}
    depth: null
