"""The largest values that settings and flags take. Beyond them a library would fail much later."""

LARGEST_COUNT = 10**18
LARGEST_NUMBER = 1e30
LARGEST_SEED = 2**64 - 1
LARGEST_BEAM = 1000
MOST_CANDIDATES = 1024
LARGEST_GRID = 100_000
MOST_THREADS = 4096
MOST_LAYERS = 1000
LONGEST_SENTENCE = 100_000
LONGEST_NAME_BYTES = 200
"""A name becomes part of a file's name, which may have 255 bytes."""
