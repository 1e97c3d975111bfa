import os
import subprocess
import sys
import textwrap

import pytest

from warpcount import _installation


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into a fresh working directory."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return name

    return write_file


@pytest.fixture
def execute():
    """Runs `warpcount exec`, whose scripts get the package from that alone."""

    def run(*words, **environment):
        environment = {**os.environ, "PYTHONPATH": "", "WARPCOUNT_PYTHON": sys.executable, **environment}
        return subprocess.run(
            [_installation.program(), "exec", *words], env=environment, capture_output=True, text=True
        )

    return run
