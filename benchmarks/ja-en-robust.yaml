# The robust recipe against the paper's, with the same model, data, optimiser and number of updates, and
# then combined with a second vocabulary. docs/results.md has the figures and the layout of the data folder.
# Nothing is back-translated: the data folder has too little Reddit text to pay for a reverse model.
pair: ja-en

corpora:
  general: {source: kyoto-ja-en/train.ja.gz, target: kyoto-ja-en/train.en.gz, sample: {size: 150000}}
  general-valid: {source: kftt/kyoto-dev.ja, target: kftt/kyoto-dev.en, sample: {size: 300}}
  kftt-test: {source: kftt/kyoto-test.ja, target: kftt/kyoto-test.en}
  # All input gets the tag, so all everyday text has it. Otherwise the tag would hide what that text taught.
  # Cleaning drops every pair that shares either side with a held-out set.
  tatoeba: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1300, size: 60000}, tag: reddit}
  tatoeba-valid: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 300}}
  tatoeba-test: {file: tatoeba/en-ja.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  dialogue: {source: bsd/bsd.ja.gz, target: bsd/bsd.en.gz, tag: reddit}
  noisy: {file: mtnt-ja/train.ja-en.tsv, tag: reddit}
  # The other direction's file, reversed.
  noisy-2: {file: mtnt-ja/test.en-ja.tsv, columns: [3, 2], normalize_target: true, tag: reddit}
  noisy-valid: {file: mtnt-ja/valid.ja-en.tsv}
  mtnt-test: {file: mtnt-ja/test.ja-en.tsv}

validation: {in-domain: [noisy-valid], general: [general-valid, tatoeba-valid]}
tests: {in-domain: [mtnt-test], general: [kftt-test, tatoeba-test]}

kytea:
  model: trained
  train_on: [ja-segmented/kyoto-dev.tok.ja, ja-segmented/kyoto-tune.tok.ja, ja-segmented/wiki-sample.word]

text: {preset: kytea-bpe, size: 4000}
model: {preset: small, tying: target}
training: {preset: muon-hour, warmup: 150, decay_updates: 3000, checkpoint_every: 600, cpu_bfloat16: true}
decoding: {beam: 10, length_penalty: 1.5, split_above: 15, tag: reddit}
scoring: {baseline: adapted, max_general_loss: 0.5}
resources: {threads: 1}

systems:
  general: &general
    train: [general, tatoeba, dialogue, noisy, noisy-2]
    weights: {tatoeba: 3, dialogue: 4, noisy: 4, noisy-2: 4}
  adapted: &adapted
    continue_from: general
    train: [noisy, noisy-2]
    validate_on: [noisy-valid]
    training: {preset: cpu-continued, dropout: 0, label_smoothing: 0, checkpoint_every: 50, max_checkpoints: 6}
  robust-1:
    <<: *general
    text: {protect: true, inline_casing: true, rare_below: 3, tags: [reddit]}
    against: general
  robust: {<<: *adapted, continue_from: robust-1, mix: 1, interpolate: [0.5, 1]}
  robust-sp-1:
    <<: *general
    text:
      preset: sentencepiece
      shared: false
      size: 8000
      target_size: 3000
      # Rare kanji, which stray into the English side too, are spelled as bytes.
      character_coverage: 0.998
      protect: true
      inline_casing: true
      rare_below: 3
      tags: [reddit]
    # The smaller target vocabulary makes each update quicker.
    training: {decay_updates: 4200}
  rescored: {combine: [robust-1, robust-sp-1], method: rescore}
