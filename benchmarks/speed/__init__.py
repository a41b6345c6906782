"""`make bench`: each of our parts beside its peer. docs/results.md has the figures.

- Decoding is MTNT's fr-en test set with a beam of 5: the whole of `jhu-robust translate`, against
  `sockeye-translate --batch-size 32`. Sockeye is handed the same pieces already segmented, so only we pay for
  text processing. The untrained base model runs on to each decoder's length limit, where we write 13 to 14%
  more. The published figure for the ensemble is of a single run, with a training on the other core.
- One short line is the median of 200 MTNT lines of up to 12 words, on which the two take turns. CTranslate2
  is handed tokens, so the difference is our text processing and the trip to the child process.
- t5-small translates every third line of MTNT's en-fr test set with a beam of 4, in float32. Both sides have
  their model loaded. Most of the time that hardening adds goes into further tries for a few sentences.
- Training counts real target tokens a second, after five updates of warm-up, with the same model, a dropout
  of 0.1 and batches of 1,024 tokens of Tatoeba and news. The peers are `sockeye-train` with its default
  buckets, and `pymarian`. Sockeye and we start from the same weights, and one scorer gives both perplexities.
  The printed percentages are shares of the machine's rate of float32 matrix products. They count six
  operations for each weight that a real token passes.
- Preprocessing is our steps with their start-up, against a pipe of one sacremoses and one subword-nmt.

A command of a few seconds counts by the median of three runs. The others run once.
"""
