# The shipped recipe at small scale with t5-small, decoded greedily. docs/results.md has the figures.
# MTNT has no French training file here, so the other direction's two files are read the other way round.
extends: en-fr-pretrained
scale: small

corpora:
  noisy: {file: mtnt-fr/test.fr-en.tsv}
  noisy-2: {file: mtnt-fr/valid.fr-en.tsv}
  dialogue: {source: informal-fr-en/diabla.en.gz, target: informal-fr-en/diabla.fr.gz}
  subtitles: {source: informal-fr-en/subtitles.en.gz, target: informal-fr-en/subtitles.fr.gz}
  general: {source: news/fr-en/newstest2013.en.gz, target: news/fr-en/newstest2013.fr.gz}
  noisy-valid: {file: mtnt-fr/valid.en-fr.tsv, sample: {size: 400}}
  general-valid:
    {source: news/fr-en/newsdiscussdev2015.en, target: news/fr-en/newsdiscussdev2015.fr, sample: {size: 400}}
  noisy-test: {file: mtnt-fr/test.en-fr.tsv}
  general-test: {source: news/fr-en/newsdiscusstest2015.en, target: news/fr-en/newsdiscusstest2015.fr}

decoding: {beam: 1}

systems:
  base: {pretrained: {name: google-t5/t5-small}}
  adapted: {train: [noisy, noisy-2, dialogue, subtitles], weights: {subtitles: 0.1}}

submissions:
  blind: {corpus: noisy-test}
resources: {threads: 1}
