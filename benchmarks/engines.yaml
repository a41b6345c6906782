# The JHU French presets with a small model, for benchmarks/engines.py.
pair: fr-en
corpora:
  general: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {skip: 2500, size: 80000}}
  valid: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {skip: 2000, size: 500}}
  test: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {size: 2000}}
  news:
    source: news/fr-en/newsdiscusstest2015.fr
    target: news/fr-en/newsdiscusstest2015.en
    lines: {first: 500}
    allow_overlap: true
validation: {in-domain: [valid]}
tests: {in-domain: [test], general: [news]}
text: {preset: moses-bpe, size: 2000, protect: false, faithful: false, inline_casing: false}
model: {preset: jhu-fr-en, encoder_layers: 2, decoder_layers: 2, size: 128, feed_forward: 512, heads: 4}
training: {preset: jhu-fr-en, batch_tokens: 1024, learning_rate: 0.001, checkpoint_every: 500, max_updates: 2500}
systems:
  general: {train: [general], harden: false}
resources: {cores: 1}
