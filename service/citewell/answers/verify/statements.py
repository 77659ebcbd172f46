"""Claims and sources, analysed once for all the comparisons that they take part in."""

from functools import cached_property

from citewell.answers.verify import Premise
from citewell.answers.verify.markup import labelled, plain
from citewell.answers.verify.negation import Clause, find_clauses
from citewell.answers.verify.numbers import Number, find_numbers
from citewell.answers.verify.terms import find_terms
from citewell_indexer.text.language import detect_language
from citewell_indexer.text.words import folded_words


class Statement:
    """Most of a source's sentences are never evidence, so only their terms are found at once."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.terms = find_terms(text, language)

    @cached_property
    def numbers(self) -> tuple[Number, ...]:
        return find_numbers(self.text, self.language)

    @cached_property
    def clauses(self) -> list[Clause]:
        return find_clauses(self.text, self.language)


class Source:
    def __init__(self, premise: Premise) -> None:
        texts = [plain(sentence) for sentence in premise.sentences]
        self.text = " ".join(texts)
        self.language = premise.language.lower().partition("-")[0] or detect_language(self.text)
        self.topic = Statement(plain(premise.topic), self.language)
        self.sentences = [Statement(text, self.language) for text in labelled(texts)]
        self.quotable = [text.casefold() for text in texts]

    @cached_property
    def numbers(self) -> list[Number]:
        return [number for own in (self.topic, *self.sentences) for number in own.numbers]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(folded_words(self.text))
