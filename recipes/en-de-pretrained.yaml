# The de-en-pretrained recipe turned round.
extends: de-en-pretrained
pair: en-de

scales:
  demo: {}
  small: &model {systems: {base: {pretrained: {name: Helsinki-NLP/opus-mt-en-de}}}}
  paper: *model
