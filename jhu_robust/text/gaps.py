"""Tells whether a run of spaces is a lost line break, as where a corpus has joined the lines of a post.

Spaces alone are no evidence: a cut in `You must not  take this drug` would turn a warning into an order.
"""

import regex

# These words have a capital only at the start of a sentence. So the lists lack `I`, German `Sie`, and every
# noun, name or verb.
_OPENERS = {
    "de": "aber also als auch außerdem da dann das dass dem den denn der deshalb die dies diese dieser "
    "dieses doch du ein eine er es hier ich im in ja jetzt man mein meine mit nein nicht nur oder so und "
    "vielleicht warum was weil wenn wer wie wir wo",
    "en": "after also an and anyone anyway as at because but for he her here his how however if in it its "
    "just maybe my no not now oh on one or our she so some thanks that the their then there these they this "
    "those we well what when where which while who why yeah yes you your",
    "fr": "ah alors après au aussi avec bah ben bien bon bref c ça ca car ce cela ces cet cette chez comme "
    "comment d dans de depuis déjà des donc du elle elles en encore enfin et franchement ici il ils j je l "
    "la là le les ma mais même merci mes moi mon ne non nous oh on ou où ouais oui par parce pas perso pour "
    "pourquoi puis qu quand que quel quelle quelqu qui quoi s sa sans ses si sinon son sur t ta ton toi "
    "tous tout très tu un une voilà vous y",
}
_OPENING_WORDS = {language: set(words.title().split()) for language, words in _OPENERS.items()}
# A second capital, as in `The Hague` or `Your Child`, belongs to a name or a heading.
_WORD_THAT_OPENS = regex.compile(r"""(?:[*•«“"(-]\s*)?(\p{Lu}\p{Ll}*+)(?!\s*+\p{Lu}|[\p{L}\p{N}.-])""")
_QUOTED_POST = regex.compile(r">+ ?\p{L}{2}")


def opens_a_line(text: str, start: int, language: str) -> bool:
    """Whether what stands at `start` plainly begins a new sentence, such as `But then` or `> a quote`."""
    word = _WORD_THAT_OPENS.match(text, start)
    return bool(_QUOTED_POST.match(text, start) or (word and word[1] in _OPENING_WORDS.get(language, ())))
