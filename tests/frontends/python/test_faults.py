"""In a faulty script, each line of its finding has a comment: the kind, and some words of the message."""

import re
import runpy
from pathlib import Path

import pytest

import warpcount

SCRIPTS = sorted((Path(__file__).parent / "faulty").glob("*.py"))
KINDS = ("out-of-bounds", "global-race", "shared-race", "stream-race", "uninitialized")


@pytest.mark.warpcount_allow(*KINDS)
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_fault_is_reported_on_its_lines_in_the_authors_terms(script):
    lines = enumerate(script.read_text().splitlines(), 1)
    marks = {
        number: mark for number, line in lines if (mark := re.search(rf"  (?:#|//) ({'|'.join(KINDS)}): (.*)", line))
    }
    (kind,) = {mark[1] for mark in marks.values()}

    with warpcount.record() as launches:
        if kind == "out-of-bounds":
            with pytest.raises(warpcount.KernelFault, match=rf"{script.name}:{min(marks)}: error: {kind}"):
                runpy.run_path(str(script))
        else:
            runpy.run_path(str(script))

    found = [finding for finding in launches.findings if finding.kind == kind]
    assert {(site.file, site.line) for each in found for site in each.sites} == {(str(script), line) for line in marks}
    for mark in marks.values():
        assert any(mark[2] in finding.message for finding in found)
    if "__global__" not in script.read_text():
        assert not re.search("__syncthreads|cudaMalloc|cuMemAlloc|global_smem|cudaEvent", str(launches.findings))
