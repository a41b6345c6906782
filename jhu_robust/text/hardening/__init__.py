"""The repairs that make noisy text readable to a model that was trained on clean text."""
