"""Builds and installs with uv, into environments that hold nothing else. These tests need a package index."""

import os
import subprocess
import sys
from pathlib import Path

import attrs
import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]


@attrs.frozen
class Environment:
    folder: Path

    def run(self, *command, cwd=None, **variables):
        """Returns what the command prints, with this environment activated and the checkout out of reach."""
        path = f"{self.folder / 'bin'}{os.pathsep}{os.defpath}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "NUMBA"))}
        variables = inherited | {"PATH": path, "VIRTUAL_ENV": str(self.folder)} | variables
        done = subprocess.run(command, cwd=cwd or self.folder.parent, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    def install(*requirements):
        environment = Environment(tmp_path_factory.mktemp("install") / "venv")
        environment.run(find_uv_bin(), "venv", "--python", sys.executable, environment.folder)
        environment.run(find_uv_bin(), "pip", "install", "--python", environment.folder / "bin/python", *requirements)
        assert (environment.folder / "bin/seidkit").exists()
        return environment

    return install


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    Environment(folder / "venv").run(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}
