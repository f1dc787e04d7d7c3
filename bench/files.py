"""`run` on a file: its rate against decoding and transcoding alone, and its peak memory."""

import dataclasses
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import av

from bench.timing import Row
from foveate.answers import run_job
from foveate.job import Job
from foveate.outputs.formats import FORMATS

SHORT = 4  # seconds, of the clip whose peak memory one ten times as long is held to
# The kernel's own high-water mark, since `ru_maxrss` starts from the parent's.
PEAK = """
import sys
from foveate.cli import main
assert main(sys.argv[1:]) == 0
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def rows(footage: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield data_row(footage, folder)
        yield video_row(footage, folder)
        yield from memory_rows(footage, folder)


def data_row(footage: Path, folder: Path, rounds: int = 5) -> Row:
    job = _job(footage, data=str(folder / "foci.jsonl"))
    return _share("`run --data`, 1080p", job, lambda: decode(footage), "decoding alone", rounds)


def video_row(footage: Path, folder: Path, rounds: int = 2) -> Row:
    job, out = _job(footage, output=str(folder / "drawn.mp4")), folder / "plain.mp4"
    return _share(
        "`run -o`, 1080p", job, lambda: transcode(footage, out), "a plain transcode", rounds
    )


def memory_rows(footage: Path, folder: Path) -> Iterator[Row]:
    outputs = ["-o", str(folder / "out.mp4"), "--data", str(folder / "out.jsonl")]
    yield from peak_rows("run -o --data", footage, folder, ["--target", "red", *outputs])


def peak_rows(what: str, footage: Path, folder: Path, options: list[str]) -> Iterator[Row]:
    """`what` begins with the command's name."""
    clip = repeated(footage, folder / "long.mp4", 10 * SHORT)
    command = [sys.executable, "-c", PEAK, what.split()[0], str(clip), *options, "--force", "--end"]
    _, short, long = (  # the first run fills the caches
        int(subprocess.run([*command, str(end)], capture_output=True, check=True).stdout) * 1024e-6
        for end in (0.5, SHORT, 10 * SHORT)
    )
    yield Row(f"peak memory of `{what}`, 1080p", long, "MB", note=f"{10 * SHORT} s of video")
    yield Row("the same", long / short, "× a tenth of that clip", note=f"{short:.0f} MB")


def decode(footage: Path) -> None:
    with av.open(str(footage)) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def transcode(footage: Path, out: Path, width: int | None = None) -> None:
    """With a `width`, only so much of the middle is kept."""
    form = FORMATS[out.suffix]
    with av.open(str(footage)) as source, av.open(str(out), "w") as target:
        track = source.streams.video[0]
        track.codec_context.thread_type = "AUTO"
        stream = form.add_video(
            target,
            (width or track.codec_context.width, track.codec_context.height),
            track.guessed_rate,
        )
        for frame in source.decode(track):
            if width:
                frame.crop_left = frame.crop_right = (track.codec_context.width - width) // 2
                frame.apply_cropping(unaligned=True)
            frame.pict_type = av.video.frame.PictureType.NONE  # the encoder is to choose
            target.mux(stream.encode(frame))
        target.mux(stream.encode(None))


def repeated(footage: Path, out: Path, seconds: float) -> Path:
    """The footage over and over, for at least this long."""
    with av.open(str(footage)) as source, av.open(str(out), "w") as target:
        track = source.streams.video[0]
        stream = target.add_stream_from_template(track)
        for offset in range(0, round(seconds / track.time_base), track.duration):
            source.seek(0)
            for packet in source.demux(track):
                if packet.size:
                    packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                    packet.stream = stream
                    target.mux(packet)
    return out


def _job(footage: Path, **outputs: str) -> Job:
    return Job(str(footage), attention_options={"target": ["red"]}, force=True, **outputs)


def _share(what: str, job: Job, peer: Callable[[], None], name: str, rounds: int) -> Row:
    """Whole runs in turns, on every core. A first, short one leaves start-up out."""
    run_job(dataclasses.replace(job, source_options={"end": 1}))
    ours = theirs = frames = 0.0
    for _ in range(rounds):
        began = time.perf_counter()
        frames += run_job(job).frames
        middle = time.perf_counter()
        peer()
        ours, theirs = ours + middle - began, theirs + time.perf_counter() - middle
    note = f"{frames / ours:.0f} against {frames / theirs:.0f} frames a second"
    return Row(what, 100 * theirs / ours, f"% of the rate of {name}", note=note)
