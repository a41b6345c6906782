# Every kind of system and every part of a report, with models of a few thousand weights.
pair: fr-en
corpora:
  general: {generate: {domain: plain, split: train, size: 300, max_words: 5}}
  noisy: {generate: {domain: chat, split: train, size: 60, max_words: 5}, tag: reddit}
  crawl: {generate: {domain: plain, split: train, size: 40, max_words: 5, seed: 2}, filter: true}
  posts: {generate: {domain: chat, split: train, size: 20, max_words: 5, seed: 2}, back_translate: general}
  noisy-valid: {generate: {domain: chat, split: valid, size: 6, max_words: 5}}
  general-valid: {generate: {domain: plain, split: valid, size: 6, max_words: 5}}
  noisy-test: {generate: {domain: chat, split: test, size: 6, max_words: 5}}
  general-test: {generate: {domain: plain, split: test, size: 6, max_words: 5}}
validation: {in-domain: [noisy-valid], general: [general-valid]}
tests: {in-domain: [noisy-test], general: [general-test]}
filtering: {scorer: general, keep: 0.5, language_id: false}
text: {preset: moses-bpe, size: 60}
model: {preset: tiny, encoder_layers: 1, decoder_layers: 1, size: 16, feed_forward: 16, heads: 2, max_length: 40}
training:
  {preset: cpu-minutes, batch_tokens: 256, learning_rate: 0.03, warmup: 20, decay_updates: 300, keep_best: 1}
decoding: {beam: 2}
scoring: {resamples: 20, max_general_loss: 100}
systems:
  general: {train: [general], training: {max_updates: 250}}
  adapted:
    continue_from: general
    train: [noisy, crawl, posts]
    interpolate: [0.5]
    training: {decay_updates: 30}
  marked:
    train: [general, noisy]
    text: {preset: sentencepiece, size: 340, protect: true, inline_casing: true, rare_below: 2, tags: [reddit]}
    decoding: {tag: reddit}
  characters:
    train: [general]
    text: {preset: characters}
    model: {transparent_attention: true, max_length: 80}
  ensemble: {ensemble: [general, adapted]}
  mbr: {combine: [general, marked]}
  rescored: {combine: [marked, general], method: rescore}
studies:
  general:
    vocabulary: {}
    noise: {kinds: [insert], levels: [0.05, 0.1]}
    domains: {estimator: built-in}
card: {systems: [general]}
published: {source: a paper, bleu: {general: {general-test: 1}}}
submissions:
  blind: {corpus: noisy-test, formats: [txt, sgm, xml, jsonl]}
resources: {threads: 1}
