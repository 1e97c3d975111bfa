"""`warpcount exec script.py`, `install` and the pytest plugin, with packages that only bear the frameworks' names."""

import subprocess
import sys
from pathlib import Path

from warpcount._frameworks.extensions import flags_for_ptx

KERNELS = Path(__file__).parent / "kernels.ptx"


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def test_a_script_keeps_its_arguments_its_exit_status_and_its_sitecustomize(write, execute):
    write("site/sitecustomize.py", "print('customized')")
    script = write("a script.py", "import sys, warpcount; print(__name__, sys.argv); sys.exit(7)")
    ran = execute(script, "--", "two words", "-n", PYTHONPATH="site")
    assert (ran.returncode, ran.stdout) == (7, "customized\n__main__ ['a script.py', 'two words', '-n']\n")


def test_a_missing_script_or_python_and_a_notebook_are_named(write, execute):
    assert "absent.py" in execute("absent.py").stderr
    assert "needs python3" in execute(write("empty.py", ""), WARPCOUNT_PYTHON="", PATH="/nonexistent").stderr
    assert "warpcount.install()" in execute(write("cells.ipynb", "{}")).stderr


def test_the_package_starts_the_program():
    assert python("-m", "warpcount", "--version").stdout.startswith("warpcount ")


def test_cupy_gets_one_line_and_may_be_done_without(write, execute):
    write("cupy/__init__.py", "")
    refused = execute(write("needs.py", "import cupy"))
    assert refused.returncode == 2
    assert refused.stderr.startswith("warpcount: CuPy cannot run") and refused.stderr.count("\n") == 1
    assert execute(write("tries.py", "try: import cupy\nexcept ImportError: print('none')")).stdout == "none\n"


def test_an_untested_version_gets_one_line(write, execute):
    write("triton/__init__.py", "__version__ = '9.1.0'")
    ran = execute(write("script.py", "import triton; print('goes on')"))
    assert (ran.returncode, ran.stdout) == (0, "goes on\n")
    (line,) = [line for line in ran.stderr.splitlines() if "Triton" in line]
    assert line.startswith("warpcount: Triton 9.1.0 is untested") and "Traceback" not in ran.stderr


def test_install_comes_first_and_once(write):
    write("torch/__init__.py", "")
    assert "torch was imported before" in python("-c", "import torch, warpcount; warpcount.install()").stderr
    twice = python("-c", "import warpcount as w; w.install(); w.install(); print('same'); w.install('a100')")
    assert twice.stdout == "same\n" and "with other options" in twice.stderr


def test_the_plugin_fails_the_test_that_caused_a_finding(write):
    tests = f"""
        import numpy, pytest, warpcount

        def shift(stride):
            arguments = [numpy.zeros(32, "f4"), stride, 1.0]
            warpcount.Module({str(KERNELS)!r}).emulate("shift", grid=1, block=32, arguments=arguments)

        def test_racy(): shift(0)
        def test_right(): shift(1)
        @pytest.mark.warpcount_allow("global-race")
        def test_allowed(): shift(0)
    """
    pytest = ["-m", "pytest", "-p", "warpcount.pytest_plugin", write("test_shift.py", tests)]
    judged = python(*pytest, "--warpcount").stdout
    assert "1 failed, 2 passed" in judged and "FAILED test_shift.py::test_racy" in judged and "global-race" in judged
    assert "3 passed" in python(*pytest).stdout


def test_an_extension_is_built_as_ptx_whatever_it_asks_for():
    def ptx(architecture):
        return [f"-gencode=arch=compute_{architecture},code=compute_{architecture}", "-lineinfo"]

    assert flags_for_ptx(["-O3"], 90) == ["-O3", *ptx(90)]
    assert flags_for_ptx(["-gencode", "arch=compute_90a,code=sm_90a", "-O3"], 90) == ["-O3", *ptx("90a")]
    assert flags_for_ptx(["-arch=sm_100", "-gencode arch=compute_80,code=sm_80"], 90) == ptx(80)
    assert flags_for_ptx(["-arch", "native"], 80) == ptx(80)
