"""The page that compares two systems' translations, and the tables that compare two runs."""
