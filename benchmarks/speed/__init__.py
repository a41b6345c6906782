"""`make bench`: each of our parts beside its peer. docs/results.md has the method and the figures."""
