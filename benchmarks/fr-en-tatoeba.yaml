# The two stages of the JHU paper on French, at small scale, on real text that needs no large download. The
# benchmarks of speed and filtering use its models. docs/results.md has the figures and the data's layout.
extends: fr-en
scale: small

corpora:
  # Cleaning drops every pair that shares either side with the held-out sample.
  general: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {skip: 1000, size: 80000}}
  tatoeba-test: {file: tatoeba/en-fr.tsv.gz, columns: [2, 1], sample: {size: 1000}}
  news2008: {source: news/fr-en/news-test2008.fr.gz, target: news/fr-en/news-test2008.en.gz}
  news2009: {source: news/fr-en/newstest2009.fr.gz, target: news/fr-en/newstest2009.en.gz}
  news2010: {source: news/fr-en/newstest2010.fr.gz, target: news/fr-en/newstest2010.en.gz}
  news2011: {source: news/fr-en/newstest2011.fr.gz, target: news/fr-en/newstest2011.en.gz}
  news2012: {source: news/fr-en/newstest2012.fr.gz, target: news/fr-en/newstest2012.en.gz}
  news2013: {source: news/fr-en/newstest2013.fr.gz, target: news/fr-en/newstest2013.en.gz}
  # The other direction's files, reversed, are the only in-domain training text.
  noisy: {file: mtnt-fr/valid.en-fr.tsv, columns: [3, 2]}
  noisy-2: {file: mtnt-fr/test.en-fr.tsv, columns: [3, 2]}
  # Their English is mostly typed with curly apostrophes, and that of the validation set is not. Learning
  # them cost 2 BLEU there.
  noisy-plain: {file: mtnt-fr/valid.en-fr.tsv, columns: [3, 2], normalize_target: true}
  noisy-plain-2: {file: mtnt-fr/test.en-fr.tsv, columns: [3, 2], normalize_target: true}
  noisy-valid: {file: mtnt-fr/valid.fr-en.tsv}
  noisy-test: null
  mtnt-test: {file: mtnt-fr/test.fr-en.tsv}
  general-valid: {source: news/fr-en/newstest2014.fr, target: news/fr-en/newstest2014.en}
  general-test: null
  newsdiscusstest2015:
    source: news/fr-en/newsdiscusstest2015.fr
    target: news/fr-en/newsdiscusstest2015.en

tests: {in-domain: [mtnt-test], general: [newsdiscusstest2015, tatoeba-test]}

# As in the paper, the systems train with Adam and go without our safeguards.
text:
  learn_from: [general, news2008, news2009, news2010, news2011, news2012, news2013, noisy, noisy-2]
  protect: false
  faithful: false
  inline_casing: false
  rare_below: 0
training: {preset: cpu-half-hour}
scoring: {max_general_loss: null}

decoding: {length_penalty: 1.4}

systems:
  general:
    harden: false
    train: &general [general, news2008, news2009, news2010, news2011, news2012, news2013]
  general-2:
    harden: false
    train: *general
    training: {learning_rate: 0.002}
  adapted:
    train: [noisy-plain, noisy-plain-2]
    <<: &unmixed {mix: 0, interpolate: false}
    training: {preset: cpu-continued, max_checkpoints: 8}
    average: 3
  # With as much general text as in-domain text, against forgetting.
  adapted-2:
    train: [noisy-plain, noisy-plain-2, noisy-plain, noisy-plain-2, news2012]
    <<: *unmixed
    training: {preset: cpu-continued, learning_rate: 0.0005, max_checkpoints: 10}
    average: 3

submissions:
  blind: null
  mtnt-test: {source: mtnt-fr/test.fr-en.tsv, formats: [txt, sgm, xml, jsonl]}
