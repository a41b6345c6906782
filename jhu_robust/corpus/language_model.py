"""py3langid's model. Importing this module loads it, so the steps of a run share one copy."""

from py3langid.langid import MODEL_FILE, LanguageIdentifier

IDENTIFIER = LanguageIdentifier.from_model_file(MODEL_FILE)
