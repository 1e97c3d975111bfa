"""Whole runs, each in a process of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_autotuned_configurations_are_reported_apart_and_a_gpus_cache_is_left_alone(write, execute):
    ran = execute("--strict", "--json", "result.json", HERE / "scripts/tuned_product.py", TRITON_CACHE_DIR="cache")
    assert ran.returncode == 0, ran.stderr
    assert "are predictions" in ran.stderr and "Autotuning of product for M=150, N=112, K=208" in ran.stderr
    result = json.loads(Path("result.json").read_text())
    assert len({kernel["kernel"] for kernel in result["kernels"]}) == 4
    assert result["program"]["times"] == "predicted"
    for tuning, kernels in zip(result["autotuning"], (result["kernels"][:2], result["kernels"][2:]), strict=True):
        best = min(tuning["trials"], key=lambda trial: trial["microseconds"])
        assert [trial["chosen"] for trial in tuning["trials"]] == [trial is best for trial in tuning["trials"]]
        assert [kernel["launches"] > 1 for kernel in kernels] == [trial is best for trial in tuning["trials"]]
    assert {path.read_bytes()[:4] for path in Path("cache").rglob("*.cubin")} == {b"\x7fELF"}


def test_what_is_compiled_here_has_another_key_than_on_a_gpu(write):
    script = """
        import sys
        if sys.argv[1] == "emulated":
            import warpcount
            warpcount.install()
        import triton

        @triton.jit
        def empty():
            pass

        source = triton.compiler.ASTSource(empty, {})
        print(triton.compile(source, triton.backends.compiler.GPUTarget("cuda", 90, 32)).hash)
    """
    write("key.py", script)
    assert len({subprocess.check_output([sys.executable, "key.py", mode]) for mode in ("emulated", "real")}) == 2


def test_numbas_cache_serves_again_with_lines_and_names(write, execute):
    script = (HERE / "faulty/numba_edge.py").read_text().replace("@cuda.jit", "@cuda.jit(cache=True)")
    write("cached.py", script)
    for loads in (False, True):
        ran = execute("--quiet", "cached.py", NUMBA_DEBUG_CACHE="1")
        assert ran.returncode == 1 and ("data loaded" in ran.stdout) == loads
        assert 'cached.py", line 10' in ran.stderr and "warpcount.KernelFault: " in ran.stderr
        assert "In shift:\ncached.py:7: error: out-of-bounds" in ran.stderr
    (index,) = Path("__pycache__").glob("*.nbi")
    assert b"warpcount" in index.read_bytes()


def test_the_manuals_extension_agrees_with_pytorch(write, execute):
    example = HERE.parents[2] / "docs/examples/mean_extension.py"
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # For ninja.
    ran = execute("--strict", example, PATH=path)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("as x.mean(dim=0)") == 5
    assert "4 launches of 1 kernel" in ran.stderr and "mean_extension.py:21" in ran.stderr


def test_the_readmes_script_prints_what_it_shows(execute, monkeypatch):
    monkeypatch.chdir(HERE.parents[2] / "docs/examples")
    readme = (HERE.parents[2] / "README.md").read_text()
    ((script, shown),) = re.findall(r"```shell-session\n\$ warpcount exec (\S+)\n\.\.\.\n(.+)\n```", readme)
    ran = execute(script)
    assert ran.returncode == 1 and shown in ran.stderr, ran.stderr
