"""What the repairs know of a language: its words, how they are mistyped, and how they fit together."""
