"""The judge: quotations first, then the model where it knows the language, and word overlap elsewhere."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from citewell.answers.verify import Premise, Verdict
from citewell.answers.verify.entailment import Entails, by_entailment
from citewell.answers.verify.evidence import Evidence, closest, quoted
from citewell.answers.verify.languages import ClaimLanguage
from citewell.answers.verify.markup import plain, without_lead_in
from citewell.answers.verify.overlap import FAILED, by_overlap
from citewell.answers.verify.statements import Source, Statement
from citewell.traffic.trace import in_turns, take_turns

# What the model reads for one request, in characters: about 25,000 tokens. Even a short pass has its cost.
_BUDGET, _LEAST_PASS = 100_000, 100


class SupportJudge:
    """It remembers every premise that it has analysed, so make one for each request."""

    def __init__(self, model_for: Callable[[str], Entails | None]) -> None:
        """`model_for` gives the one model, or None if it cannot serve a language. Quotations never ask."""
        self._model_for = cache(model_for)
        self._source = cache(Source)
        self._characters_read = 0

    @property
    def is_spent(self) -> bool:
        return self._characters_read >= _BUDGET

    def __call__(self, claim: str, premises: Sequence[Premise], /) -> list[Verdict]:
        text = plain(claim)
        said, language = without_lead_in(text), ClaimLanguage(text)
        statement = cache(lambda code: Statement(said, code))
        verdicts: list[Verdict] = []
        candidates: dict[int, tuple[Evidence, Evidence]] = {}
        model = None
        for n, premise in enumerate(in_turns(premises)):
            source = self._source(premise._replace(sentences=tuple(premise.sentences)))
            own = statement(source.language)
            if places := quoted(text, own, source) or quoted(said, own, source):
                verdicts.append(Verdict(1.0, places))
            elif language.differs(source):
                verdicts.append(Verdict(0.0, checked=False))
            else:
                cover, wide = closest(own, source)
                verdict = by_overlap(cover)
                if cover.places and (entails := self._model_for(source.language)):
                    # Where there is a model, shared words alone are not enough.
                    verdict = verdict._replace(score=verdict.score * FAILED / 2)
                    model, candidates[n] = entails, (cover, wide)
                verdicts.append(verdict)
        read = by_entailment(partial(self._read, model), candidates) if model else {}
        return [read.get(n, verdict) for n, verdict in enumerate(verdicts)]

    def _read(self, model: Entails, texts: Sequence[str], claim: str) -> list[float]:
        take_turns()
        self._characters_read += sum(max(len(text) + len(claim), _LEAST_PASS) for text in texts)
        return model(texts, claim)
