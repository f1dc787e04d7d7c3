"""One file of a batch, as every kind of worker does it.

Outputs are written as drafts, and moved into place when whole. So whatever stops a worker,
an output that exists is finished, and a rerun has only to look at its receipt.
"""

import contextlib
import dataclasses
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from foveate.answers import run_job
from foveate.batch.receipts import Receipt, Stamp, fingerprint
from foveate.job import Job, make_attention
from foveate.loop import Summary
from foveate.models.files import writing
from foveate.outputs import CROP_ROLES, Replacement, Role, check_output
from foveate.summarizing import folder
from foveate.threads import POLL

Status = Literal["done", "skipped", "ended early", "failed"]


class Outcome(NamedTuple):
    name: str
    status: Status
    frames: int = 0
    damaged: int = 0
    reason: str | None = None


@dataclass(frozen=True)
class Task:
    name: str  # the input's place in the tree
    job: Job
    settings: str  # their fingerprint
    drafts: Path  # a folder for this task alone
    running: Path  # a file that exists for as long as the batch wants its tasks done
    clashes: tuple[Path, ...] = ()  # the batch's inputs that lie where an output would go

    def settings_of(self, role: Role) -> str:
        """An aspect or a region matters only to the outputs that it is for."""
        if role in CROP_ROLES:
            return fingerprint({"settings": self.settings, "aspect": self.job.aspect})
        if role == "summary":
            return fingerprint({"settings": self.settings, "regions": [*self.job.regions.items()]})
        return self.settings


def process(task: Task) -> Outcome:
    """Raises only for what would fail every file alike."""
    if not task.running.exists():
        raise FileNotFoundError(
            f"a worker can't see {task.running.parent}: "
            "every worker needs the inputs and the output folder at the same paths"
        )
    try:
        return _process(task)
    except Exception as error:  # even a fault of our own must not cost the other files
        foreseen = isinstance(error, ValueError | OSError | ImportError)
        reason = " ".join((str(error) if foreseen else repr(error)).splitlines())
    finally:
        shutil.rmtree(task.drafts, ignore_errors=True)
    make_attention(task.job.attention_options)  # raises if the settings are to blame
    return Outcome(task.name, "failed", reason=reason)


def _process(task: Task) -> Outcome:
    source = Path(task.job.source)
    if not (source.is_file() or source.is_dir()):  # reading a pipe or a camera would never end
        raise FileNotFoundError(f"{source} is gone, or is not an ordinary file")
    if not os.access(source, os.R_OK):
        raise PermissionError(f"no permission to read {source}")
    outputs = {role: Path(path) for role, path in task.job.outputs.items()}
    receipts = {path: _vouched(path) for path in outputs.values()}
    content = Stamp.of(source, [receipt.input for receipt in receipts.values() if receipt])

    finished = {
        path: found
        for role, path in outputs.items()
        if (found := receipts[path])
        and (found.input.digest, found.settings) == (content.digest, task.settings_of(role))
        and not found.ended_early
    }
    if len(finished) == len(outputs):
        for path, receipt in finished.items():  # so that the next look need not read either file
            receipt._replace(source=str(source), input=content).save(path)
        return Outcome(task.name, "skipped", receipt.frames, receipt.damaged)

    for role, path in outputs.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        _check(task, role, receipts[path], content)
    task.drafts.mkdir(exist_ok=True)  # a cluster tries again after a worker has died
    drafts = {role: task.drafts / path.name for role, path in outputs.items()}
    summary = _run(task, {role: str(draft) for role, draft in drafts.items()})

    counts = summary.frames, summary.damaged, summary.ended_early
    for role, path in outputs.items():
        _check(task, role, _vouched(path), content)  # a long run gives people time to save files
        receipt = Receipt(
            str(source), content, task.settings_of(role), _stamp(drafts[role]), *counts
        )
        _deliver(drafts[role], path, receipt)
    return Outcome(task.name, "ended early" if summary.ended_early else "done", *counts)


def _deliver(draft: Path, path: Path, receipt: Receipt) -> None:
    """In this order, a kill leaves no output that lacks its receipt."""
    if path.is_dir():  # an earlier summary, which may hold files of the user's own
        with folder.replacing(path) as place, writing(path):
            moves = {f: place.begin(f.relative_to(draft)) for f in folder.own_files(draft)}
            receipt.save(path)
            for file, target in moves.items():
                shutil.move(file, target.resolve())
        return
    with Replacement() as replacement, writing(path):
        replacement.worth_keeping = False
        replacement.begin(path)
        receipt.save(path)
        shutil.move(draft, path.resolve())


def _stamp(output: Path, known: Iterable[Stamp] = ()) -> Stamp:
    return Stamp.of_all(folder.own_files(output) if output.is_dir() else [output], known)


def _vouched(path: Path) -> Receipt | None:
    """The receipt of an output that is still as it was made."""
    if (path.is_file() or path.is_dir()) and (receipt := Receipt.load(path)):
        stamp = _stamp(path, [receipt.output])
        if stamp.digest == receipt.output.digest:
            return receipt._replace(output=stamp)
    return None


def _check(task: Task, role: Role, receipt: Receipt | None, content: Stamp) -> None:
    """Without --force, only an earlier try at this very input and these settings is replaced."""
    path = Path(task.job.outputs[role])
    if receipt and not task.job.force:
        if receipt.source != task.job.source and receipt.input.digest != content.digest:
            raise FileExistsError(
                f"{path} holds the results of {receipt.source}: use another folder, or add --force"
            )
        if receipt.settings != task.settings_of(role):
            raise FileExistsError(
                "its outputs are from other settings or another version: "
                "use another folder, or add --force"
            )
    check = folder.check_folder if role == "summary" else check_output
    check(path, task.job.force or bool(receipt), [*task.job.inputs, *task.clashes])


def _run(task: Task, drafts: dict) -> Summary:
    with _stop_without(task.running) as stop:
        summary = run_job(dataclasses.replace(task.job, force=True, **drafts), stop=stop)
    if summary.stopped:
        raise InterruptedError("the batch was stopped")
    return summary


@contextlib.contextmanager
def _stop_without(running: Path) -> Iterator[threading.Event]:
    """A cluster can't cancel a task that has begun, but every worker can see a file."""
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(POLL):
            if not running.exists():
                stop.set()

    threading.Thread(target=watch, name="foveate-stop", daemon=True).start()
    try:
        yield stop
    finally:
        stop.set()
