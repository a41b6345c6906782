"""Turns the words of a sentence into a written sentence."""

_JAPANESE_MARKS = str.maketrans(".?!", "。？！")


def punctuate(words: str, mark: str, language: str) -> str:
    if language == "ja":
        return words + mark.translate(_JAPANESE_MARKS)
    space = " " if language == "fr" and mark.startswith(("?", "!")) else ""
    return words[0].upper() + words[1:] + space + mark
