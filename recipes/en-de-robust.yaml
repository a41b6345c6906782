# The de-en-robust recipe turned round. No list of English misspellings is in the catalogue.
extends: de-en-robust
pair: en-de
misspellings: null
