"""Input trees for `foveate batch`, and ways to run it."""

import contextlib
import subprocess
import sys

import psutil

from . import videos
from .rtsp import running, wait_until


def clip(path, seconds=0.2, pattern="testsrc2"):
    path.parent.mkdir(parents=True, exist_ok=True)
    card = f"-f lavfi -i {pattern}=size=160x96:rate=30:duration={seconds}"
    return videos.make(path, card, videos.H264)


def long_clip(path):
    """Half an hour of video, which no test waits out."""
    second = clip(path.with_name(".second.mp4"), 1)
    return videos.make(path, "-stream_loop 2000 -i", second, "-c copy")


def started(*words):
    command = [sys.executable, "-m", "foveate", "batch", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return running(command, text=True, start_new_session=True, **pipes)


def contents(out):
    """What a user sees in the output folder."""
    files = (path.relative_to(out) for path in out.rglob("*") if path.is_file())
    return {f.as_posix(): (out / f).read_bytes() for f in files if ".foveate" not in f.parts}


def counts(table):
    """The number of files in each row of the summary."""
    rows = table.partition("\n\n")[0].splitlines()[1:-1]
    return {row[:12].strip(): int(row[12:20]) for row in rows}


def writer_of(out, name):
    """Wait until a descendant of this process is well into a draft, and give that process."""
    found = []

    def look():
        drafts = {str(path) for path in out.glob(f".foveate/drafts/*/*/{name}") if _begun(path)}
        for process in psutil.Process().children(recursive=True) if drafts else ():
            with contextlib.suppress(psutil.Error):
                found.extend(process for file in process.open_files() if file.path in drafts)
        return found

    wait_until(look, f"a worker to write {name}", 120)
    return found[0]


def _begun(path):
    with contextlib.suppress(FileNotFoundError):
        return path.stat().st_size
