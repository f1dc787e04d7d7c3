"""Print every speed and memory figure, from one run, as a Markdown table."""

import argparse
import importlib
import itertools
import tempfile
from pathlib import Path

import cv2  # noqa: F401 (OpenCV's desktop build must load before PyAV)

# isort: split
import av

TOPICS = (
    "core",
    "stages",
    "search",
    "head",
    "thesis",
    "memory",
    "startup",
    "files",
    "clips",
    "viewer",
    "live",
    "ros",
    "score",
    "batch",
)


def standard_footage(clips: list[Path], path: Path) -> Path:
    """Ten seconds of 1080p H.264 at 30 frames and 8 Mb a second, in equal parts from the clips."""
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", 30, {"preset": "veryfast"})
        codec = stream.codec_context
        codec.width, codec.height, codec.bit_rate = 1920, 1080, 8_000_000
        count = itertools.count()
        for clip in clips:
            with av.open(str(clip)) as source:
                for frame in itertools.islice(source.decode(video=0), 300 // len(clips)):
                    planes = frame.reformat(1920, 1080, "yuv420p").to_ndarray()
                    fresh = av.VideoFrame.from_ndarray(planes, "yuv420p")
                    fresh.pts = next(count)
                    output.mux(stream.encode(fresh))
        output.mux(stream.encode())
    return path


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path, help="real footage, ten seconds in all")
    parser.add_argument("--only", nargs="+", choices=TOPICS, default=TOPICS)
    args = parser.parse_args()
    print("| What | Mean | 99th pct | Unit | Note |\n|---|--:|--:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        footage = standard_footage(args.clips, Path(folder) / "footage.mp4")
        for topic in args.only:
            for row in importlib.import_module(f"bench.{topic}").rows(footage):
                p99 = "" if row.p99 is None else f"{row.p99:.2f}"
                print(
                    f"| {row.what} | {row.mean:.2f} | {p99} | {row.unit} | {row.note} |", flush=True
                )


if __name__ == "__main__":
    main()
