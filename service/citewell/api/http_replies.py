"""Sends what a blocking generator makes, and tells it when the client has gone."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import anyio
from anyio import from_thread, to_thread
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from citewell.answers.llm import Waiter

# First the response, and then, if it has no body, the pieces of that.
Parts = Generator[Response | str, None, None]
_THREADS = 200  # Most of them only ever wait for an LLM.
_limiter = anyio.lowlevel.RunVar[anyio.CapacityLimiter]("threads")


class Streamed(Response):
    """The head of a response whose length is not known."""

    def __init__(self, media_type: str, headers: dict[str, str]) -> None:
        super().__init__(headers=headers | {"x-accel-buffering": "no"}, media_type=media_type)
        del self.headers["content-length"]


class Produced(Response):
    """Nothing is sent before the first part, which may still be an error. The body must have been read."""

    def __init__(self, produce: Callable[[Waiter], Parts]) -> None:
        self._produce = produce

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        gone = threading.Event()

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            gone.set()

        async def tell(message: dict[str, Any]) -> None:
            await send(message)

        def run() -> Response | None:
            with closing(self._produce(Waiter(gone.is_set))) as parts:
                head = next(parts)
                assert isinstance(head, Response)
                if not isinstance(head, Streamed):
                    return head
                from_thread.run(
                    tell, {"type": "http.response.start", "status": 200, "headers": head.raw_headers}
                )
                for part in parts:
                    assert isinstance(part, str)
                    from_thread.run(
                        tell, {"type": "http.response.body", "body": part.encode(), "more_body": True}
                    )
                    if gone.is_set():
                        break
            return None

        if _limiter.get(None) is None:
            _limiter.set(anyio.CapacityLimiter(_THREADS))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch)
            whole = await to_thread.run_sync(run, limiter=_limiter.get())
            tasks.cancel_scope.cancel()
        await (whole(scope, receive, send) if whole else send({"type": "http.response.body", "body": b""}))
