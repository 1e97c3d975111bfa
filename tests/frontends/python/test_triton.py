import pytest
import torch
import triton
import triton.language as tl

import warpcount


@triton.jit
def copy(x_ptr, out_ptr, stride, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + offsets, tl.load(x_ptr + offsets * stride))


@triton.jit
def bump_and_add_up(x_ptr, out_ptr, SPREADS: tl.constexpr):
    offsets = tl.arange(0, 16)
    x = tl.load(x_ptr + offsets)
    tl.store(x_ptr + offsets, x + 1)
    tl.store(out_ptr + tl.arange(0, 128 if SPREADS else 1), tl.sum(x))


@triton.jit
def unknown_instruction(x_ptr):
    instruction: tl.constexpr = "multimem.ld_reduce.global.add.u32 $0, [$1];"
    tl.store(x_ptr, tl.inline_asm_elementwise(instruction, "=r,l", [x_ptr.to(tl.int64)], tl.int32, False, 1))


def test_a_recording_has_each_launch_with_its_counts_lines_and_advice():
    n = 1 << 17
    x, out = torch.rand(32 * n, device="cuda"), torch.empty(n, device="cuda")
    with warpcount.record() as launches:
        copy[(n // 1024,)](x, out, 1, BLOCK=1024)
        assert len(launches) == 1
        with warpcount.record() as inner:
            copy[(n // 1024,)](x, out, 32, BLOCK=1024)
    copy[(1,)](x, out, 1, BLOCK=1024)

    dense, strided = launches
    assert list(inner) == [strided]
    assert (dense.kernel, dense.grid, dense.block) == ("copy", (128, 1, 1), (128, 1, 1))
    assert dense.configuration["BLOCK"] == "1024" and dense.configuration["x_ptr"] == "*fp32:16"
    assert (dense.counts.globalLoads, dense.counts.globalLoadSectors, strided.counts.globalLoadSectors) == (
        n,
        n // 8,
        n,
    )
    assert dense.occupancy.registers > 0 and dense.prediction.microseconds < strided.prediction.microseconds
    advice = next(each for each in strided.advice if each.kind == "uncoalesced")
    assert (advice.file, advice.line) == (__file__, 12)
    assert "'x_ptr'" in advice.cause and "tile" in advice.cure and "threadIdx" not in advice.cure


@pytest.mark.warpcount_allow("global-race")
@pytest.mark.parametrize("spreads", [False, True])
def test_a_spare_threads_load_races_only_if_its_value_is_used(spreads):
    with warpcount.record() as launches:
        bump_and_add_up[(1,)](torch.zeros(16, device="cuda"), torch.empty(128, device="cuda"), spreads)
    assert [finding.kind for finding in launches.findings] == ["global-race"] * spreads


@triton.jit
def subtract_maximum(x_ptr, BLOCK: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, BLOCK))
    tl.store(x_ptr + tl.arange(0, BLOCK), x - tl.max(x))


@pytest.mark.parametrize("size", [16, 32])
def test_spare_threads_in_a_reduction_of_integers_race_with_nothing(size):
    with warpcount.record() as launches:
        subtract_maximum[(1,)](torch.ones(size, dtype=torch.int32, device="cuda"), size)
    assert launches.findings == []


def test_every_time_that_a_script_reads_is_the_prediction():
    x = torch.rand(1 << 16, device="cuda")
    out = torch.empty_like(x)
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)

    def run():
        copy[(64,)](x, out, 1, BLOCK=1024)

    with warpcount.record() as launches:
        start.record()
        run()
        run()
        end.record()
    milliseconds = launches[0].prediction.microseconds / 1000
    assert start.elapsed_time(end) == pytest.approx(2 * milliseconds, rel=1e-3)
    assert triton.testing.do_bench(run) == pytest.approx(milliseconds)
    assert triton.testing.do_bench_cudagraph(run, quantiles=[0.5, 0.2]) == pytest.approx([milliseconds] * 2)
    assert 0 < triton.testing.do_bench(lambda: x + x) < triton.testing.do_bench(lambda: x + x + x)


def test_autotuning_runs_each_configuration_and_takes_the_fastest_by_prediction():
    tuned = triton.autotune([triton.Config({"BLOCK": block}) for block in (16, 1024)], key=[], cache_results=True)(copy)
    x = torch.rand(1 << 18, device="cuda")
    with warpcount.record() as launches:
        milliseconds = triton.testing.do_bench(
            lambda: tuned[lambda meta: (len(x) // meta["BLOCK"],)](x, x.new_empty(x.shape), 1)
        )
    small, large, final = launches
    assert [launch.configuration["BLOCK"] for launch in launches] == ["16", "1024", "1024"]
    assert large.prediction.microseconds < small.prediction.microseconds
    assert milliseconds == pytest.approx(final.prediction.microseconds / 1000)


@pytest.mark.warpcount_allow("out-of-bounds")
def test_the_device_goes_on_after_a_fault_and_after_a_refusal():
    x = torch.arange(1024.0, device="cuda")
    with pytest.raises(warpcount.KernelFault, match="the storage of out_ptr") as raised:
        copy[(1,)](x, torch.empty_like(x)[4:], 1, BLOCK=1024)
    assert raised.value.findings[0].stops
    with pytest.raises(warpcount.Refusal, match="multimem"):
        unknown_instruction[(1,)](x)
    out = torch.empty_like(x)
    copy[(1,)](x, out, 1, BLOCK=1024)
    assert torch.equal(out, x)
