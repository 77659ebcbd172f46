"""Bounds the connections that have no request under way. uvicorn keeps a silent one for ever."""

import asyncio
from functools import partial
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from citewell.api.shares import anonymous_share
from citewell.traffic.transfers import Transfer, Transfers


class Connection(H11Protocol):
    def __init__(self, idle: Transfers, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._idle = idle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        share = anonymous_share(self.client[0] if self.client else "")
        self._silence = Transfer(share, partial(self.loop.call_soon_threadsafe, transport.abort))
        self._idle.add(self._silence)

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle.remove(self._silence)
        super().connection_lost(exc)

    def handle_events(self) -> None:
        super().handle_events()
        if self.cycle is not None and not self.cycle.response_complete:
            self._idle.remove(self._silence)

    def on_response_complete(self) -> None:
        self._idle.add(self._silence)
        super().on_response_complete()
