"""The `I` that casual English leaves out, as in `hope you like it`. A model would guess another subject."""

import regex

from jhu_robust.text.stages.casual import EVIDENT, CasualStage

_ADVERB = "just|really|also|never|finally|still|recently"
# None of these openings is an order or a question, and none can stand for `it`, as `didn't work` does.
_OPENINGS = (
    r"(?:can|couldn)['’]t (?:wait|believe|remember|decide|sleep|figure|stand|imagine|agree)",
    r"didn['’]t (?:know|think|see|reali[sz]e|expect|want)|haven['’]t (?:seen|heard|tried|found|read)",
    r"don['’]t (?:know|think so|understand|see why)",
    r"hope (?:you|this|it|they|we|everyone|to)|(?:wish|thought) (?:i|you|they|we|it|this)",
    r"(?:wanted|tried|forgot|decided) to",
    r"(?:just|finally|recently) (?:got (?:a|my|home|back)|found|saw|watched|reali[sz]ed|noticed)",
)
_WITHOUT_ITS_SUBJECT = regex.compile(rf"(?:(?:{_ADVERB}) )?(?:{'|'.join(_OPENINGS)})\b", regex.IGNORECASE)


class Subject(CasualStage):
    name = "chat"
    least_odds = EVIDENT

    def mended(self, sentence: str) -> str:
        """In a question, such as `didn't like it?`, it is `you` that is left out."""
        if "?" in sentence or not _WITHOUT_ITS_SUBJECT.match(sentence):
            return sentence
        return f"I {sentence[0].lower()}{sentence[1:]}"
