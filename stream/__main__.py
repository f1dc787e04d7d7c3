"""The program. What only a process of foveate's own may do is done here, not in the library."""

import sys
from types import ModuleType

from foveate import cli


def main() -> int:
    # pyFFTW's stand-ins for SciPy's and Dask's transforms import both: a third of the start-up.
    sys.modules.setdefault("pyfftw.interfaces", ModuleType("pyfftw.interfaces"))
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
