# From real text to checked submissions of whole documents. `python -m benchmarks.documents` writes the
# two sources, adds them to this recipe as submissions, runs it and examines the result.
pair: en-de
corpora:
  tatoeba: {file: tatoeba/en-de.tsv.gz, columns: [1, 2], sample: {size: 60000}}
  europarl: {source: de-en-domains/europarl3k.en, target: de-en-domains/europarl3k.de}
  commentary: {source: de-en-domains/news-commentary10k.en.gz, target: de-en-domains/news-commentary10k.de.gz}
  news2015: {source: news/de-en/newstest2015.en, target: news/de-en/newstest2015.de}
  talks: {source: iwslt14/IWSLT14.TED.dev2010.de-en.en.xml, target: iwslt14/IWSLT14.TED.dev2010.de-en.de.xml, lines: {first: 300}}
  news2016: {source: news/de-en/newstest2016.en, target: news/de-en/newstest2016.de, lines: {first: 500}}
  reddit: {source: rocs-mt/RoCS-MT.src.raw-manseg.en, target: rocs-mt/RoCS-MT.ref.de, lines: {first: 500}}
validation: {general: [talks]}
tests: {in-domain: [reddit], general: [news2016]}
text: {preset: sentencepiece, size: 4000, faithful: true, protect: true, inline_casing: true, rare_below: 2}
model: {preset: small}
training: {preset: cpu-half-hour, decay_updates: 1500, warmup: 200}
decoding: {beam: 2, split_above: 30}
systems:
  general: {train: [tatoeba, europarl, commentary, news2015]}
resources: {threads: 1}
