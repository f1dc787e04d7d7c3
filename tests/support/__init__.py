"""Stimuli, oracles and real outside programs for the tests."""

import os
import shutil

import pytest


def missing(what):
    """Skip for lack of an outside program, except in CI, which installs them all."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)
