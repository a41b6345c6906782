# t5-small from English to French: as it is, hardened, and trained further. docs/results.md has the figures.
# MTNT has no French training file here, so the other direction's two files are read the other way round.
pair: en-fr
scale: t5-small

corpora:
  posts: {file: mtnt-fr/test.fr-en.tsv}
  more-posts: {file: mtnt-fr/valid.fr-en.tsv}
  dialogue: {source: informal-fr-en/diabla.en.gz, target: informal-fr-en/diabla.fr.gz}
  subtitles: {source: informal-fr-en/subtitles.en.gz, target: informal-fr-en/subtitles.fr.gz}
  general: {source: news/fr-en/newstest2013.en.gz, target: news/fr-en/newstest2013.fr.gz}
  noisy-valid: {file: mtnt-fr/valid.en-fr.tsv, sample: {size: 400}}
  general-valid:
    {source: news/fr-en/newsdiscussdev2015.en, target: news/fr-en/newsdiscussdev2015.fr, sample: {size: 400}}
  noisy-test: {file: mtnt-fr/test.en-fr.tsv}
  general-test: {source: news/fr-en/newsdiscusstest2015.en, target: news/fr-en/newsdiscusstest2015.fr}

validation: {in-domain: [noisy-valid], general: [general-valid]}
tests: {in-domain: [noisy-test], general: [general-test]}
decoding: {beam: 1}

systems:
  base: {pretrained: google-t5/t5-small}
  safe: {based_on: base, harden: true}
  adapted:
    continue_from: safe
    train: [posts, more-posts, dialogue, subtitles]
    weights: {subtitles: 0.1}
    mix: 0.1
    validate_on: [noisy-valid]
    interpolate: [0.5, 0.75, 1]
    training: {preset: pretrained-cpu}
resources: {threads: 1}
