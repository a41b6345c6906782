"""A small generated test set, with a good and a poor translation of it."""

from jhu_robust.corpus.demo import generate
from jhu_robust.languages import Pair

SOURCES, REFERENCES = map(list, zip(*generate(Pair("fr", "en"), "plain", "test", 24), strict=True))
GOOD = [text if number % 3 else text.replace(" the ", " a ") for number, text in enumerate(REFERENCES)]
POOR = ["", *(" ".join(text.split()[::-2]) for text in REFERENCES[1:])]
