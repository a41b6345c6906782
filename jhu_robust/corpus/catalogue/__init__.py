"""Public corpora by name: where they are, and how to get them."""

from jhu_robust.corpus.catalogue.entries import Archive, Listing, load_catalogue

__all__ = ["Archive", "Listing", "load_catalogue"]
