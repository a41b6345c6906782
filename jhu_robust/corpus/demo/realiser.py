"""What each language's grammar offers."""

from abc import ABC, abstractmethod

from jhu_robust.corpus.demo.adjectives import ADJECTIVES, CASUAL_ADJECTIVES
from jhu_robust.corpus.demo.meaning import Sentence
from jhu_robust.corpus.demo.nouns import CASUAL_NOUNS, NOUNS


class Realiser(ABC):
    def __init__(self, casual: bool) -> None:
        self.casual = casual
        self.nouns = CASUAL_NOUNS if casual else NOUNS
        self.adjectives = CASUAL_ADJECTIVES if casual else ADJECTIVES

    @abstractmethod
    def realise(self, sentence: Sentence) -> str:
        """The words of the sentence, without an initial capital or a final mark."""
