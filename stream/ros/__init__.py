"""ROS's messages, as bags, MCAP files and the node share them. None of this needs ROS installed."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs_extra() -> Iterator[None]:
    """Wrap the imports of the `ros` extra, so that a missing one says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(
            f"ROS support needs {error.name}: install foveate with its extra, as 'foveate[ros]'"
        ) from error
