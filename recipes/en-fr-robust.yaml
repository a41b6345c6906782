# The fr-en-robust recipe turned round. No list of English misspellings is in the catalogue.
extends: fr-en-robust
pair: en-fr
published: null
misspellings: null

scales:
  demo: {}
  small: &french
    corpora:
      reddit: {catalogue: mtnt-monolingual-fr}
  paper: *french
