"""Translators that break the contract on request, or that are built on another system."""

from jhu_robust.system import Translation, Translator


class Faulty(Translator):
    class Options(Translator.Options):
        fault: str

    def candidates(self, pieces, size, beam, listener):
        answers = [[Translation(piece, 0.0)] for piece in pieces]
        return {
            "loses": answers[1:],
            "adds": answers + answers[:1],
            "breaks": [[Translation("one\ntwo", 0.0)]] * len(answers),
            "empty": [[]] * len(answers),
            "strings": [piece.text for (piece,) in answers],
        }[self.options.fault]


class Shouting(Translator):
    class Options(Translator.Options):
        of: str

    @classmethod
    def member_names(cls, options):
        return [options.of]

    def candidates(self, pieces, size, beam, listener):
        for ranked in self.members[0].candidates(pieces, size, beam, listener):
            yield [each._replace(text=each.text.upper()) for each in ranked]


class Unfinished(Translator):
    pass
