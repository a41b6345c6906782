"""What a recipe makes: typed nodes for its systems and corpora, each with what it depends on."""
