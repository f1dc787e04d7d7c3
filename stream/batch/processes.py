"""Tasks on worker processes of this machine.

A pool from the standard library breaks as a whole when one worker dies, so each has its own pipe.
"""

import contextlib
import logging
import logging.handlers
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from multiprocessing.connection import Connection, wait
from types import SimpleNamespace
from typing import Any

from foveate.batch.task import Outcome, Task, process
from foveate.threads import POLL, cores_taken

log = logging.getLogger("foveate")

_SPAWN = multiprocessing.get_context("spawn")  # a fork after a color conversion deadlocks
# The workers fill the cores already, so a library's own threads would only take turns.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def on_processes(
    tasks: Sequence[Task], count: int | None, stop: threading.Event
) -> Generator[Outcome]:
    """Outcomes as they come. Each worker starts once, and is replaced only if it dies."""
    from joblib import cpu_count  # unlike the standard library's, it knows a container's quota

    cores = cpu_count()
    count = min(count or cores, len(tasks))
    waiting = deque(tasks)
    workers: dict[Any, _Worker] = {}  # by their pipes
    said: set[str] = set()
    try:
        while (waiting or workers) and not stop.is_set():
            while waiting and len(workers) < count:
                worker = _Worker(crowded=count >= cores)
                workers[worker.pipe] = worker
                worker.give(waiting.popleft())
            for pipe in wait(list(workers), POLL):
                worker = workers[pipe]
                answer = worker.answer()
                if isinstance(answer, Exception):
                    raise answer
                if isinstance(answer, logging.LogRecord):
                    if answer.getMessage() not in said:  # each worker has the same things to say
                        said.add(answer.getMessage())
                        log.handle(answer)
                    continue
                if not worker.alive and stop.wait(POLL):
                    return  # one signal came for us all, so the file is not to blame
                if waiting and worker.alive:
                    worker.give(waiting.popleft())
                else:
                    workers.pop(pipe).end()
                yield answer
    finally:
        for worker in workers.values():
            worker.end()


class _Worker:
    def __init__(self, *, crowded: bool) -> None:
        self.pipe, theirs = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_serve, args=(theirs, crowded), daemon=True)
        # Ctrl-C is for the parent to act on. A child that inherits this ignores it from its start.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
            theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def give(self, task: Task) -> None:
        self._task = task
        with contextlib.suppress(OSError):  # it has just died, which `answer` will tell
            self.pipe.send(task)

    def answer(self) -> Outcome | logging.LogRecord | Exception:
        try:
            return self.pipe.recv()
        except EOFError, OSError:
            self._process.join()
            code = self._process.exitcode or 0
            how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            reason = f"its worker died ({how}): if memory ran out, run again with fewer --workers"
            return Outcome(self._task.name, "failed", reason=reason)

    def end(self) -> None:
        """A kill is prompt, and loses only drafts."""
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection, crowded: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass that on
    os.environ.update(dict.fromkeys(_ONE_THREAD, "1"))  # none of those libraries is loaded yet
    if crowded:
        cores_taken.set()
    log.addHandler(logging.handlers.QueueHandler(SimpleNamespace(put_nowait=pipe.send)))
    log.setLevel(logging.INFO)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                answer: Outcome | Exception = process(task)
            except Exception as error:
                answer = error
            pipe.send(answer)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
