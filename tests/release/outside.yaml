# Systems from outside. The recorder builds the folder `model` and writes the files of outputs.
pair: fr-en
corpora:
  general: {generate: {domain: plain, split: train, size: 200, max_words: 5}}
  valid: {generate: {domain: plain, split: valid, size: 4, max_words: 5}}
  test: {source: test.fr, target: test.en}
validation: {general: [valid]}
tests: {general: [test]}
training: {batch_tokens: 200, learning_rate: 0.01, dropout: 0, checkpoint_every: 50, keep_best: 1}
decoding: {beam: 2}
scoring: {resamples: 20, max_general_loss: 100}
systems:
  pretrained: {pretrained: ./model}
  hardened: {based_on: pretrained, harden: {chat: false}}
  tuned: {continue_from: hardened, train: [general], training: {lora_rank: 2, max_updates: 50}}
  # A stored command names its folder by an absolute path, so this one runs in a folder that every machine has.
  command: {command: {arguments: [tr, a-z, A-Z], directory: /}}
  outputs: {outputs: {test: theirs.en}}
  mbr: {combine: [command, tuned, outputs]}
resources: {threads: 1}
