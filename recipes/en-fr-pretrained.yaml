# The fr-en-pretrained recipe turned round.
extends: fr-en-pretrained
pair: en-fr

scales:
  demo: {}
  small: {systems: {base: {pretrained: {name: Helsinki-NLP/opus-mt-en-fr}}}}
  paper: {systems: {base: {pretrained: {name: Helsinki-NLP/opus-mt-tc-big-en-fr}}}}
