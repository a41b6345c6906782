# The de-en recipe at small scale on real text that needs no large download. docs/results.md has its
# figures and the layout of the data folder.
extends: de-en
scale: small

corpora:
  # Cleaning drops every pair that shares either side with the held-out samples.
  low-train: {file: tatoeba/en-de.tsv.gz, columns: [2, 1]}
  commentary: {source: de-en-domains/news-commentary10k.de.gz, target: de-en-domains/news-commentary10k.en.gz}
  low-valid: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {skip: 3000, size: 1000}}
  low-test: {file: tatoeba/en-de.tsv.gz, columns: [2, 1], sample: {size: 2000}}
  iwslt14: {sample: {size: 500}}
  newstest2016: {source: news/de-en/newstest2016.de, target: news/de-en/newstest2016.en, sample: {size: 400}}
  medline: {source: de-en-domains/wmt18.medline.de-en.de, target: de-en-domains/wmt18.medline.de-en.en, sample: {size: 300}}
  europarl-3k: {source: de-en-domains/europarl3k.de, target: de-en-domains/europarl3k.en, sample: {size: 300}}

tests: {general: [iwslt14, newstest2016, europarl-3k, medline]}

# One seed, and fewer vocabularies and kinds of noise. de-en-brief.yaml has depth, and noised characters.
studies:
  low:
    vocabulary: {vocabularies: &three [characters, 5000, 30000], seeds: 1}
    domains: {vocabularies: *three}
    noise:
      vocabularies: *three
      kinds: [all]
      natural_levels: [0.25, 0.5, 1]
      training: {vocabularies: [30000], kinds: [all]}
    depth: null

submissions:
  blind: {corpus: newstest2016}
