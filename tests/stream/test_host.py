"""foveate as a guest: on a machine that has never run it, and inside another program."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numba
import numpy as np
import pytest
from support import missing, program
from threadpoolctl import threadpool_info, threadpool_limits

import foveate
from foveate import kernels, models

DEMO = [sys.executable, "-m", "foveate", "demo", "--seconds", "0.2", "--data", "-"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="moves the caches as Linux allows")


def launch(*command, **variables):
    inherited = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=inherited | {name: str(value) for name, value in variables.items()},
    )


def announcements(child):
    """How often a run that succeeds says that it is a first one."""
    out, errors = child.communicate(timeout=300)
    assert child.returncode == 0, errors
    assert [bool(json.loads(line)["foci"]) for line in out.splitlines()] == [True] * 6
    return errors.count("First run: compiling")


@linux
def test_two_first_runs_at_once_say_so_and_leave_caches_that_work(tmp_path):
    caches = {"NUMBA_CACHE_DIR": tmp_path, "XDG_CACHE_HOME": tmp_path}
    both = [launch(*DEMO, **caches) for _ in range(2)]
    assert list(map(announcements, both)) == [1, 1]
    assert announcements(launch(*DEMO, **caches)) == 0


def read_only(*folders):
    """A launcher. Root ignores permissions, so this takes read-only mounts."""
    private = [program("unshare"), "--mount", "--map-root-user"]
    if subprocess.run([*private, "true"]).returncode:
        missing("a mount namespace")
    script = 'until [ "$1" = -- ]; do mount --bind -o ro "$1" "$1" || exit; shift; done; shift'
    return [*private, "sh", "-c", f'{script}; exec "$@"', "sh", *folders, "--"]


@linux
def test_it_runs_where_neither_the_home_nor_the_package_can_be_written(tmp_path):
    folders = [tmp_path, *foveate.__path__, *kernels.__path__, *models.__path__]
    # For another processor, so that no cache in the package serves.
    child = launch(*read_only(*folders), *DEMO, HOME=tmp_path, NUMBA_CPU_NAME="generic")
    assert announcements(child) == 1
    assert not list(tmp_path.iterdir())


def test_the_hosts_thread_settings_are_left_as_they_were():
    image = np.full((120, 160, 3), 90, np.uint8)
    image[40:70, 50:90] = (200, 40, 160)

    def use(_):
        target = foveate.Target.learn(image, boxes=(50, 40, 40, 30))
        attention = foveate.Attention(target=target, memory=foveate.Memory.learn(image))
        return foveate.draw(image, attention.update(image, 0))

    def settings():
        pools = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
        named = {name: value for name, value in os.environ.items() if "THREADS" in name}
        return cv2.getNumThreads(), numba.config.NUMBA_NUM_THREADS, pools, named

    import sklearn.neural_network  # noqa: F401 (it brings thread pools of its own)

    with threadpool_limits(2):
        before = settings()
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(use, range(6)))
        assert settings() == before


KERNEL = """
import numpy as np
from foveate.kernels.fft.plans import plan
from foveate.kernels.pixels.pictures import resize
plan((8, 8), inverse=False, measure=True)
print(resize(np.full((8, 8, 3), 77, np.uint8), (2, 2)).mean())
"""


def compiles(*launcher, before="", **variables):
    """Whether one small kernel had to be compiled or planned. Its result must be right."""
    child = launch(*launcher, sys.executable, "-c", before + KERNEL, **variables)
    out, errors = child.communicate(timeout=300)
    assert (child.returncode, out.strip()) == (0, "77.0"), errors
    assert len(errors.splitlines()) <= 1
    return "First run" in errors


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    assert compiles(NUMBA_CACHE_DIR=folder)
    return folder


@pytest.mark.parametrize(
    ("pattern", "spoil"),
    [
        ("*.nbi", lambda data: b""),
        ("*.nbc", lambda data: data[: len(data) // 2]),
        ("*.nbc", lambda data: data[:2000] + bytes(2000) + data[4000:]),
        ("*.wisdom", lambda data: data[:-40]),
    ],
)
def test_a_damaged_cache_is_made_again(warm, tmp_path, pattern, spoil):
    shutil.copytree(warm, tmp_path, dirs_exist_ok=True)
    for path in tmp_path.rglob(pattern):
        path.write_bytes(spoil(path.read_bytes()))
    assert compiles(NUMBA_CACHE_DIR=tmp_path)
    assert not compiles(NUMBA_CACHE_DIR=tmp_path)


@linux
def test_a_full_cache_disk_only_costs_time(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert compiles(before=full, NUMBA_CACHE_DIR=tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@linux
@pytest.mark.parametrize("home", ["read-only", "empty"])
def test_caches_that_were_filled_in_a_read_only_image_are_used(tmp_path, home):
    compiles()
    package = [*foveate.__path__, *kernels.__path__, *models.__path__]
    assert not compiles(*read_only(*package, *[tmp_path] * (home == "read-only")), HOME=tmp_path)
