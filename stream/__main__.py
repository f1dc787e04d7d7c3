"""The program."""

import sys

from foveate import cli
from foveate.startup import skip_unused_imports


def main() -> int:
    skip_unused_imports()
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
