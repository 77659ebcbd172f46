"""Learns from a server's refusals which options each model takes, since neither names nor APIs tell."""

import re
from collections.abc import Mapping
from typing import Any

# Read from the message, since gateways pass that on without `param` and `code`.
_REFUSED = re.compile(
    r"(?:(?:Unsupported|Unknown) (?:parameter|value)|Unrecognized request arguments? supplied):\W+(\w+)"
)
_RENAMED = {"max_tokens": "max_completion_tokens"}
# A reply is still what was asked for without these, as it is not without its tools or its format.
_DISPENSABLE = ("temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty", "seed", "stop")


class ModelOptions:
    def __init__(self) -> None:
        self._refused: set[tuple[str, str]] = set()

    def for_model(self, model: str, options: Mapping[str, Any]) -> dict[str, Any]:
        taken = {name: value for name, value in options.items() if (model, name) not in self._refused}
        renamed = {new: options[old] for old, new in _RENAMED.items() if old in options and old not in taken}
        return renamed | taken

    def left_out(self, model: str, options: Mapping[str, Any]) -> list[str]:
        return [name for name in _DISPENSABLE if name in options and (model, name) in self._refused]

    def learn(self, model: str, sent: Mapping[str, Any], message: str) -> bool:
        """Whether the request is worth sending again."""
        match = _REFUSED.search(message)
        if not (match and match[1] in sent and match[1] in (*_RENAMED, *_DISPENSABLE)):
            return False
        self._refused.add((model, match[1]))
        return True
