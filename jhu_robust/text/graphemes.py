"""What a reader takes for one character."""

GRAPHEME = r"(?:\p{Regional_Indicator}{2}[\p{GCB=Extend}\p{GCB=SpacingMark}\u200d]*|\X)"
"""A pattern for `regex`. `\\X` alone counts the earlier flags at each flag, which takes quadratic time."""
