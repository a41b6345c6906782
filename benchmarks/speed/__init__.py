"""`make bench`: each of our parts beside its peer. docs/speed.md has the method and the figures."""
