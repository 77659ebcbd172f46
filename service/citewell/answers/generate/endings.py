"""A reply that was cut short or refused. Half a sentence may say the opposite of the whole."""

import re
from collections.abc import Iterable, Iterator

from citewell.answers.generate.protocol import CompletionInfo
from citewell.answers.summary.citations import Claim
from citewell_indexer.errors import InvalidArgumentError

_FULL_STOP = re.compile(r"""[.!?؟।。！？]["'”’»」）)*_]*$""")
_IN_A_NUMBER = re.compile(r"\d\.$")


class Ending:
    """Watches the chunks go by, to know which claims were made of the last of them."""

    def __init__(self, completion: CompletionInfo) -> None:
        self._completion, self._tail, self._has_come = completion, "", False

    def watch(self, chunks: Iterable[str]) -> Iterator[str]:
        for chunk in chunks:
            if self._completion.refused:
                break
            self._tail = (self._tail + chunk)[-2:]
            yield chunk
        if self._completion.refused or (self._completion.reason == "content_filter" and not self._tail):
            raise InvalidArgumentError("The LLM declined to answer. Put the question another way.")
        self._has_come = True

    def whole(self, claims: Iterable[Claim]) -> Iterator[Claim]:
        last: list[Claim] = []
        for claim in claims:
            if self._has_come and self._completion.is_cut_short:
                last.append(claim)
            else:
                yield claim
        is_whole = last and _FULL_STOP.search(last[-1].text) and not _IN_A_NUMBER.search(self._tail)
        yield from last if is_whole else last[:-1]
