"""What only a process of foveate's own may do to start sooner. The library never does it."""

import sys
from types import ModuleType


def skip_unused_imports() -> None:
    # pyFFTW's stand-ins for SciPy's and Dask's transforms import both: a third of the start-up.
    sys.modules.setdefault("pyfftw.interfaces", ModuleType("pyfftw.interfaces"))
