"""Terms: reading a table of them, finding them in a source, and recognising them in a translation."""
