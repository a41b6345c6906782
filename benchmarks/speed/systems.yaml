# The real-data systems, and an ensemble of all four.
extends: ../fr-en-tatoeba.yaml
systems:
  four: {ensemble: [general, general-2, adapted, adapted-2]}
