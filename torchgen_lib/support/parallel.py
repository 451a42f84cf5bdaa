"""Spreads work over the machine's cores, in forked copies of this process, which have the loaded model for free.

A copy only saves time. If it cannot be started, or fails in any way, this process does its work. So results and errors
are those of a run on one core. A function that runs in a copy must be safe to run again, and cannot change this
process's objects. Its result must consist of Python's own types, such as strings, lists and dicts.
"""

from __future__ import annotations

import marshal
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")

# `parallel_map` hands out its items in this many turns at most, since a turn's number is one byte.
_MOST_TURNS = 256
# Each process fills its own caches, so more would gain little.
_MOST_PROCESSES = 4


class Background(Generic[T]):
    """Calls a function on another core during a `with` block. `result` returns its value."""

    def __init__(self, function: Callable[[], T]) -> None:
        self._function = function
        self._process: int | None = None
        self._answer = -1
        """The pipe from which the copy's result is read."""
        self._has_answered = False

    def __enter__(self) -> Background[T]:
        if _spare_cores():
            with suppress(OSError):  # The user may be at the limit on processes.
                self._start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            # The copy is gone already if whoever started us has set SIGCHLD to be ignored.
            with suppress(ProcessLookupError, ChildProcessError):
                if not self._has_answered:
                    os.kill(self._process, signal.SIGKILL)
                os.waitpid(self._process, 0)
        if self._answer >= 0:
            os.close(self._answer)

    def result(self) -> T:
        """Returns the function's value, or raises its exception."""
        if self._process is not None:
            with open(self._answer, "rb", closefd=False) as pipe:
                data = pipe.read()
            self._has_answered = True
            with suppress(EOFError):  # A copy that has failed leaves nothing, or a part.
                value: T = marshal.loads(data)
                return value
        return self._function()

    def _start(self) -> None:
        parent = os.getpid()
        self._answer, to_parent = os.pipe()
        try:
            self._process = os.fork()
            if self._process == 0:
                os.close(self._answer)
                with open(to_parent, "wb") as pipe:
                    pipe.write(marshal.dumps(self._function()))  # type: ignore[arg-type]
        finally:
            # Whatever happens, the copy must not go on with the caller's code.
            if os.getpid() != parent:
                os._exit(0)
            os.close(to_parent)


def parallel_map(function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """Returns `function(item)` for each item. Each core takes the next item when it is free, so put slow ones first."""
    copies = min(_spare_cores(), len(items) - 1) if len(items) > 1 else 0
    if copies < 1:
        return [function(item) for item in items]

    def take_items() -> dict[int, U]:
        done = {}
        # An item that fails is tried again below, so that the error is that of the first such item.
        with suppress(Exception):
            while turn := os.read(queue, 1):
                for number in range(turn[0], len(items), _MOST_TURNS):
                    done[number] = function(items[number])
        return done

    with ExitStack() as stack:
        queue, to_queue = os.pipe()
        stack.callback(os.close, queue)
        with open(to_queue, "wb") as pipe:
            pipe.write(bytes(range(min(len(items), _MOST_TURNS))))
        others = [stack.enter_context(Background(take_items)) for _ in range(copies)]
        results = take_items()
        for other in others:
            results.update(other.result())
    return [results[number] if number in results else function(item) for number, item in enumerate(items)]


def in_batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Returns the items in runs of `size`, for work that is too quick to be handed out item by item."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def _spare_cores() -> int:
    """Returns how many copies to start. It is 0 except on Linux, and if there are threads, whose locks a copy keeps."""
    try:
        if len(os.listdir("/proc/self/task")) > 1:
            return 0
        return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES) - 1
    except (OSError, AttributeError):
        return 0
