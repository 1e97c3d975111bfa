"""Scripts as they are written for a GPU. Each checks its own results, and any finding fails it."""

import runpy
from pathlib import Path

import pytest

import warpcount

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_script_runs_unchanged_with_no_finding(script):
    with warpcount.record() as launches:
        runpy.run_path(str(script), run_name="__main__")
    assert launches.findings == []
    assert launches and all(launch.json["checks"] == "complete" for launch in launches)
    if script.stem != "compiled":  # Its kernels are in files that torch.compile writes.
        assert {line.file for line in launches[0].lines} == {str(script)}
