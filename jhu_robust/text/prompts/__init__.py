"""What a chat model is asked, and how its answer becomes a translation."""
