# English to German: the de-en recipe turned round. Gupta et al. 2019 have no high-resource setting, no
# natural noise and no depth study in this direction.
extends: de-en
pair: en-de

studies:
  high: null
  low:
    noise: {natural_catalogue: null, natural: null}
    depth: null

scales:
  demo: {}
  small: {}
  paper:
    published:
      bleu:
        low-chars: {low-test: 26.7}
        low-1000: {low-test: 26.8}
        low-2000: {low-test: 27.1}
        low-5000: {low-test: 27.4}
        low-10000: {low-test: 27.6}
        low-20000: {low-test: 25.3}
        low-30000: {low-test: 24.3}
        low-40000: {low-test: 23.7}
        low-50000: {low-test: 23.1}
