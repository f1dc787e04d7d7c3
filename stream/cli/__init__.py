"""The command line. Each command is a module with `add_arguments(parser)` and `main(args)`."""

import argparse
import importlib
import logging
import os
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from foveate.sources.urls import redact_word

log = logging.getLogger("foveate")

COMMANDS = {
    "demo": "show what foveate does, on a generated scene: no camera, no download",
    "run": "find where to look in a video, picture, folder, camera, stream or bag",
    "reframe": "crop to another aspect, such as 9:16, as a camera operator would",
    "summarize": "make a page of a recording's shots, events, thumbnails and heat maps",
    "batch": "run over many files, on several processes or a Dask cluster",
    "teach": "learn a target's colors from example pictures",
    "remember": "learn what is familiar, so that what is new stands out",
    "score": "measure a model against recorded human gaze",
    "ros": "run as a ROS 2 node",
}
EXAMPLES = """examples:
  foveate demo
  foveate run clip.mp4 -o out.mp4 --data foci.jsonl --target red
  foveate run 0                  the first camera, live in your browser

`foveate COMMAND --help` describes a command."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status. A foreseen error is one line on standard error."""
    words = list(sys.argv[1:] if argv is None else argv)
    handler, level = logging.StreamHandler(), log.level
    handler.setFormatter(_Redacting(words))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        args = _parser(words).parse_args(words or ["--help"])
        return importlib.import_module(f"foveate.cli.{args.command}").main(args)
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush it
        return 0
    except KeyboardInterrupt:
        return 130
    except (ValueError, TypeError, OSError, ImportError) as error:
        log.error("foveate: %s", describe(error))
        return 1
    except Exception:
        log.error("%s", traceback.format_exc().rstrip())
        return 1
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def describe(error: Exception) -> str:
    """An error as one line, without the number that the system puts in front."""
    text = str(error)
    if isinstance(error, OSError) and error.strerror and error.filename:
        text = f"{error.filename}: {error.strerror}"
    return " ".join(". ".join([text, *getattr(error, "__notes__", ())]).splitlines())


def _parser(words: list[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="foveate",
        description="Real-time visual attention: where to look next, in pictures, video and "
        "live streams.",
        epilog=EXAMPLES,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        if words[:1] == [name]:
            importlib.import_module(f"foveate.cli.{name}").add_arguments(command)
    return parser


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        log.error("foveate: %s (see %s --help)", message, self.prog)
        self.exit(2)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("foveate", version("foveate"))
        parser.exit()


class _Redacting(logging.Formatter):
    """Shows only the host of each URL on the command line, however a message has quoted it."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self._hidden = {}
        for word in words:
            value = word.partition("=")[2] if word.startswith("--") else word
            if (hidden := redact_word(value)) != value:
                # A path has its two slashes made one, so what follows them is looked for.
                rest, hidden = value.split("://", 1)[-1], hidden.split("://", 1)[-1]
                for form in (rest, str(Path(rest))):
                    self._hidden[form] = self._hidden[repr(form)[1:-1]] = hidden

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        for url, hidden in self._hidden.items():
            text = text.replace(url, hidden)
        return text
