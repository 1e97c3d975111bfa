import html
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import warpcount

KERNELS = Path(__file__).parent / "kernels.ptx"
SAXPY = Path(__file__).parents[3] / "docs/examples/saxpy.cu"


def shift(*arguments, **options):
    return warpcount.Module(KERNELS).emulate("shift", **{"grid": 1, "block": 32} | options, arguments=arguments)


def test_a_cuda_file_runs_in_place_with_counts_lines_and_a_prediction():
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    module = warpcount.Module(SAXPY)
    result = module.emulate("saxpy", grid=4, block=256, arguments=[1000, 0.5, x, y])
    np.testing.assert_array_equal(y, 0.5 * x + 1)
    assert module.kernels == ["saxpy"] and result.ok and result.findings == []
    assert (result.counts.globalLoads, result.counts["fma"]) == (2000, 1000)
    assert sum(line.counts.globalLoads for line in result.lines) == 2000
    assert result.prediction.low < result.prediction.microseconds < result.prediction.high
    assert "H100" in result.prediction.gpu and "saxpy.cu:" in repr(result)
    assert html.escape(result.page()) in result._repr_html_()
    with pytest.raises(warpcount.KernelFault, match="of 'x'"):
        module.emulate(grid=4, block=256, arguments=[1024, 0.5, x, y])
    with pytest.raises(warpcount.InputError, match="'x', takes an array or None"):
        module.emulate(grid=4, block=256, arguments=[1000, 0.5, 3, y])
    with pytest.raises(warpcount.InputError, match="f64"):
        module.emulate(grid=4, block=256, arguments=[1000, 0.5, x.astype(float), y])
    with pytest.raises(warpcount.InputError, match="f64"):
        module.emulate(grid=4, block=256, arguments=[1000, 0.5, x.astype(complex), y])
    with pytest.warns(UserWarning, match="argument 4, which overlaps argument 3"):
        module.emulate(grid=4, block=256, arguments=[999, 0.5, y[1:], y])


def test_any_layout_and_byte_order_of_an_array_will_do():
    whole = np.zeros((8, 8), ">f4")
    result = shift(whole.T[::2], 1, np.float32(2), gpu="a100", predict=False)
    assert whole.sum(axis=0).tolist() == [16, 0] * 4
    assert result.prediction is None and result.occupancy.warpsPerSm == 32


def test_a_race_is_a_finding_and_a_fault_an_exception():
    values = np.zeros(16, np.float32)
    raced = shift(values, 0, 1.0)
    assert not raced.ok and raced.findings[0].kind == "global-race" and "'values'" in raced.findings[0].message
    assert shift(values, 0, 1.0, allow="global-race").ok and shift(values, 0, 1.0, checks=False).ok
    before = values.copy()
    with pytest.raises(warpcount.KernelFault, match=r"kernels\.ptx:17: error: out-of-bounds"):
        shift(values, 1, 1.0)
    np.testing.assert_array_equal(values, before)


def test_a_timeout_and_ctrl_c_stop_a_kernel():
    module = warpcount.Module(KERNELS)
    with pytest.raises(warpcount.KernelFault, match="timeout"):
        module.emulate("spin", grid=1, block=1, timeout=0.01)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        module.emulate("spin", grid=1, block=1)
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ([[0.0], 1, 1.0], {}, "argument 1 is a list"),
        ([np.zeros(32, object), 1, 1.0], {}, "Python objects"),
        ([np.broadcast_to(np.float32(0), 32), 1, 1.0], {}, "read-only"),
        ([np.array(["0.5"] * 32), 1, 1.0], {}, "holds text"),
        ([None, 1, 1.0], {"shared": "48K"}, "shared is '48K'"),
        ([None, 1], {}, "3 arguments"),
        ([None, 1 << 40, 1.0], {}, "1099511627776"),
        ([None, 1, 1.0], {"grid": (1, 2, 3, 4)}, "grid is"),
        ([None, 1, 1.0], {"block": 2.5}, "block is"),
        ([None, 1, 1.0], {"block": 2048}, "1,?024"),
        ([None, 1, 1.0], {"gpu": "h1000"}, "h1000"),
        ([None, 1, 1.0], {"schedule": "any"}, "lockstep"),
        ([None, 1, 1.0], {"allow": "races"}, "no kind of finding"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(warpcount.InputError, match=cause):
        shift(*arguments, **options)


def test_a_missing_file_or_kernel_and_a_recording_with_no_device_are_errors():
    with pytest.raises(warpcount.InputError, match=r"absent\.cu"):
        warpcount.Module("absent.cu")
    with pytest.raises(warpcount.InputError, match="shift"):
        warpcount.Module(KERNELS).emulate("shove", grid=1, block=1)
    with pytest.raises(warpcount.Error, match="install"), warpcount.record():
        pass
