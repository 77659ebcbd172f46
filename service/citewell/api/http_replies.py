"""Sends what a blocking generator makes, and tells it when the client has gone."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, TypeVar

import anyio
from anyio import from_thread, to_thread
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from citewell.traffic.trace import current, give_way

# First the response, and then, if it has no body, the pieces of that.
Parts = Generator[Response | str, None, None]
T = TypeVar("T")
_limiter = anyio.lowlevel.RunVar[anyio.CapacityLimiter]("threads")


async def in_thread(work: Callable[[], T]) -> T:
    """For a call that has a ticket. Those are bounded, so a limit here would only be a second queue."""
    if _limiter.get(None) is None:
        _limiter.set(anyio.CapacityLimiter(math.inf))
    return await to_thread.run_sync(work, limiter=_limiter.get())


async def until_gone(receive: Receive) -> None:
    """Returns when the client has disconnected, and tells the call. The body must have been read."""
    while (await receive())["type"] != "http.disconnect":
        pass
    if trace := current.get():
        trace.has_left = lambda: True


class Streamed(Response):
    """The head of a response whose length is not known."""

    def __init__(self, media_type: str, headers: dict[str, str]) -> None:
        super().__init__(headers=headers | {"x-accel-buffering": "no"}, media_type=media_type)
        del self.headers["content-length"]


class Produced(Response):
    """Nothing is sent before the first part, which may still be an error. The body must have been read."""

    def __init__(self, produce: Callable[[], Parts]) -> None:
        self._produce = produce

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        trace = current.get()
        assert trace

        async def tell(message: dict[str, Any]) -> None:
            await send(message)

        def run() -> Response | None:
            with closing(self._produce()) as parts:
                head = next(parts)
                assert isinstance(head, Response)
                if not isinstance(head, Streamed):
                    return head
                give_way()  # A client may be slow to read.
                from_thread.run(
                    tell, {"type": "http.response.start", "status": 200, "headers": head.raw_headers}
                )
                for part in parts:
                    assert isinstance(part, str)
                    give_way()
                    from_thread.run(
                        tell, {"type": "http.response.body", "body": part.encode(), "more_body": True}
                    )
                    if trace.has_left():
                        trace.abandon()
                        break
            return None

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(until_gone, receive)
            whole = await in_thread(run)
            tasks.cancel_scope.cancel()
        # Here and not in the thread: when the event loop falls behind, work must pause and leave it the GIL.
        give_way()
        await (whole(scope, receive, send) if whole else send({"type": "http.response.body", "body": b""}))
