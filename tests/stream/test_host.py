"""foveate as a guest: on a machine that has never run it, and inside another program."""

import json
import os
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


@linux
def test_it_runs_where_neither_the_home_nor_the_package_can_be_written(tmp_path):
    # Root ignores permissions, so this takes read-only mounts.
    folders = [tmp_path, *foveate.__path__, *kernels.__path__, *models.__path__]
    private = [program("unshare"), "--mount", "--map-root-user"]
    if subprocess.run([*private, "true"]).returncode:
        missing("a mount namespace")
    script = 'for _ in 1 2 3 4; do mount --bind -o ro "$1" "$1" || exit; shift; done; exec "$@"'
    child = launch(*private, "sh", "-c", script, "sh", *folders, *DEMO, HOME=tmp_path)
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
