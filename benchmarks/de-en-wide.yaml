# A larger character model for de-en-tatoeba.yaml. There, BPE 30,000 has five times the parameters of
# characters, most of them in its embeddings. No report pairs the two recipes' systems: the published leads
# over BPE 30,000 come from resampling the sentences of both translations 1,000 times.
extends: de-en-tatoeba.yaml

model: {encoder_layers: 4, size: 192, feed_forward: 768, heads: 6}
training: {learning_rate: 0.005}

studies:
  low:
    vocabulary: null
    domains: {vocabularies: [characters]}
    noise: {vocabularies: [characters], training: null}
