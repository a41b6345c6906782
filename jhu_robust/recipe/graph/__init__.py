"""What a recipe makes, as facts that never change: a node for each system, and what each depends on."""
