"""Runs functions in another process, where neither their work nor a crash can stop the server."""

import asyncio
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from sdp_hook import console
from sdp_hook.errors import SdpError
from sdp_hook.parallel import spawning, start_worker, stop_workers

Result = TypeVar("Result")
_PROGRESS, _DONE, _FAILED = range(3)


class ChildDied(SdpError):
    """Whatever the process held in memory is gone."""


def _obey(pipe: Connection) -> None:
    start_worker()
    console.progress_listeners.append(lambda *step: pipe.send((_PROGRESS, step)))
    with suppress(EOFError, OSError):
        while True:
            work, arguments = pipe.recv()
            try:
                answer = _DONE, work(*arguments)
            except SdpError as error:
                answer = _FAILED, error
            except Exception as error:
                traceback.print_exc()  # to the editor's log
                cause = str(error) if isinstance(error, OSError) else f"internal error, {error!r}"
                answer = _FAILED, SdpError(f"{cause}.")
            stop_workers()
            pipe.send(answer)


class Child:
    def __init__(self) -> None:
        context = spawning()
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_obey, args=(theirs,))
        self._process.start()
        theirs.close()

    async def call(
        self, work: Callable[..., Result], *arguments: object, on_progress: Callable[..., None] | None = None
    ) -> Result:
        """One call at a time. `on_progress` is given a title, the steps done and the steps in all."""
        loop = asyncio.get_running_loop()

        def exchange() -> tuple[int, Any]:
            self._pipe.send((work, arguments))
            while (answer := self._pipe.recv())[0] == _PROGRESS:
                if on_progress:
                    loop.call_soon_threadsafe(on_progress, *answer[1])
            return answer  # type: ignore[no-any-return]

        try:
            kind, value = await asyncio.to_thread(exchange)
        except (EOFError, OSError):
            raise ChildDied("a process that sdp started was killed or crashed.") from None
        except asyncio.CancelledError:
            self.stop()
            raise
        if kind == _FAILED:
            raise value
        return value  # type: ignore[no-any-return]

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
