"""Public corpora by name: where they are, and how to get them."""

from jhu_robust.corpus.catalogue.entries import Archive, Catalogue, Listing, load_catalogue
from jhu_robust.corpus.catalogue.fetching import fetch

__all__ = ["Archive", "Catalogue", "Listing", "fetch", "load_catalogue"]
