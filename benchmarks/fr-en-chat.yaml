# What `init --pair fr-en --from hf:HuggingFaceTB/SmolLM2-135M-Instruct` writes, with its corpora pointed at
# real text, and a submission for a source in the layout of WMT26. docs/results.md has the figures.
pair: fr-en

corpora:
  # The other direction's files, reversed, are the only in-domain training text.
  noisy: {file: mtnt-fr/valid.en-fr.tsv, columns: [3, 2], normalize_target: true}
  noisy-2: {file: mtnt-fr/test.en-fr.tsv, columns: [3, 2], normalize_target: true}
  dialogue: {source: informal-fr-en/diabla.fr.gz, target: informal-fr-en/diabla.en.gz, normalize_target: true, sample: {size: 1000}}
  news: {source: news/fr-en/newstest2013.fr.gz, target: news/fr-en/newstest2013.en.gz, sample: {size: 2000}}
  valid: {source: news/fr-en/newsdiscussdev2015.fr, target: news/fr-en/newsdiscussdev2015.en, sample: {size: 60}}
  test: {file: mtnt-fr/test.fr-en.tsv, lines: {every: 10}}
  general-test: {source: news/fr-en/newsdiscusstest2015.fr, target: news/fr-en/newsdiscusstest2015.en, lines: {every: 30}}

validation: {general: [valid]}
tests: {in-domain: [test], general: [general-test]}

# The test set has single sentences, and a long post would fill a whole batch.
cleaning: {max_length: 80}
training: {preset: chat-cpu}

systems:
  base: {pretrained: HuggingFaceTB/SmolLM2-135M-Instruct}
  tuned: {continue_from: base, train: [noisy, noisy-2, dialogue, news], validate_on: [valid]}

submissions:
  blind: {source: fr-en-blind.jsonl, formats: [jsonl]}

resources: {threads: 1}
