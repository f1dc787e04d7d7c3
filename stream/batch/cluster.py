"""Tasks on an existing Dask cluster, whose workers see the same files as this machine."""

import logging
import queue
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError

from foveate.batch.task import Outcome, Task, process
from foveate.threads import POLL

try:
    from distributed import Client, Future, KilledWorker
except ImportError:
    raise ImportError("--scheduler needs Dask: pip install 'foveate[dask]'") from None

log = logging.getLogger("foveate")

CONNECT = 10  # seconds that the scheduler gets to answer


def on_cluster(tasks: Sequence[Task], scheduler: str, stop: threading.Event) -> Generator[Outcome]:
    """Outcomes as they come. Leaving closes the client, which cancels what has not begun."""
    try:
        client = Client(scheduler, timeout=CONNECT, set_as_default=False)
    except OSError, ValueError:
        raise ConnectionError(
            f"no Dask scheduler answers at {scheduler}: check the address, such as tcp://host:8786"
        ) from None
    with client:
        if not client.nthreads():
            log.info("Waiting for workers to join the cluster...")
        suspects = []
        for task, outcome in _outcomes(client, tasks, stop):
            if outcome:
                yield outcome
            else:
                suspects.append(task)
        # Dask blames all that a dead worker held, so each of those gets a try on its own.
        for suspect in suspects:
            for task, outcome in _outcomes(client, [suspect], stop):
                yield outcome or Outcome(task.name, "failed", reason="its worker died, each time")


def _outcomes(
    client: Client, tasks: Sequence[Task], stop: threading.Event
) -> Iterator[tuple[Task, Outcome | None]]:
    """The outcome is None where Dask gave up on a task because its workers died."""
    pending = dict(zip(client.map(process, tasks, pure=False), tasks, strict=True))
    ready: queue.SimpleQueue[Future] = queue.SimpleQueue()
    for future in pending:
        future.add_done_callback(ready.put)
    while pending and not stop.is_set():
        try:
            future = ready.get(timeout=POLL)
            outcome = future.result()
        except queue.Empty:
            continue
        except KilledWorker:
            outcome = None
        except CancelledError:
            raise ConnectionError(
                "lost the Dask scheduler: run the same command again to continue"
            ) from None
        future.release()  # or Dask would redo it whenever the worker that holds it dies
        yield pending.pop(future), outcome
