"""PyTorch's own operators on `cuda` tensors give what they give on the CPU, and keep a GPU's rules."""

import pytest
import torch
from torch.nn import functional

import warpcount


def written_through_views(x):
    x[::2, 1:4] = 7
    x.T[0].mul_(2)
    x[x > 1] = 0
    return x


def with_gradient(module):
    def run(x):
        torch.manual_seed(0)
        output = module().to(x.device)(x.requires_grad_())
        (output[0] if isinstance(output, tuple) else output).square().sum().backward()
        return x.grad

    return run


def encoded_with_padding(x):
    torch.manual_seed(0)
    encoder = torch.nn.TransformerEncoder(torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1)
    with torch.no_grad():
        return encoder.to(x.device).eval()(x[None], src_key_padding_mask=torch.arange(6).to(x.device)[None] > 3)[:, :4]


CASES = {
    "views": written_through_views,
    "several results": lambda x: (*x.sort(dim=1), *x.max(0), *x.unique(return_counts=True)),
    "shapes that depend on data": lambda x: (x.nonzero(), x[x > 0], x[[0, 2]], x[:0].sum(0)),
    "out": lambda x: (torch.add(x, 1, out=x.new_empty(0)), torch.mm(x.half(), x.T.half(), out=x.new_empty(0).half())),
    "numbers": lambda x: (x % 2, 7 % x.int().abs().add(1), x.int() & 3, x.int() % 1.5, x.copysign(-1), x // 2, 2**x),
    "lists": lambda x: (torch.cat([x, x.T.T]), *torch._foreach_add([x, x[0]], 1)),
    "complex": lambda x: (torch.fft.fft(x).conj() * 2, torch.fft.fft(x).conj().clone()),
    "linear algebra": lambda x: (torch.linalg.solve(x[:, :6], x), x.norm(), torch.einsum("ij,kj", x, x)),
    "8-bit floats": lambda x: (x.to(torch.float8_e4m3fn).float(), x.half().softmax(1, torch.float32)),
    "rms_norm": with_gradient(lambda: torch.nn.RMSNorm(8)),
    "transformer": with_gradient(lambda: torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=0)),
    "lstm": with_gradient(lambda: torch.nn.LSTM(8, 4)),
    "gru": with_gradient(lambda: torch.nn.GRU(8, 4)),
    "ctc": lambda x: functional.ctc_loss(x[:, None].log_softmax(2), x.new_tensor([[1, 2]]).long(), [6], [2]),
    "padded sequences": encoded_with_padding,
    "indices from the CPU": lambda x: x.index_put((torch.tensor([1]),), x[0])[torch.tensor([1, 2])],
    "attention": lambda x: functional.scaled_dot_product_attention(*[x[None, None]] * 3, attn_mask=x[:, :6] > -1),
}


@pytest.mark.parametrize("name", CASES)
def test_operators_agree_with_the_cpu(name):
    x = torch.randn(6, 8, generator=torch.Generator().manual_seed(0))
    ours, expected = CASES[name](x.cuda()), CASES[name](x)
    assert all(each.is_cuda for each in (ours if isinstance(ours, tuple) else [ours]))
    torch.testing.assert_close(ours, expected, check_device=False, atol=1e-3, rtol=1e-3)


def test_a_tensor_prints_and_converts():
    x = torch.tensor([1.0, 2.0], device="cuda")
    assert (repr(x), x.tolist(), x[1].item()) == ("tensor([1., 2.], device='cuda:0')", [1, 2], 2)


def test_asking_for_cudnn_or_the_profiler_does_no_harm():
    x = torch.rand(2, 2, 4, 4, device="cuda")
    torch.backends.cudnn.enabled = True
    with torch.backends.cudnn.flags(enabled=True), torch.profiler.profile() as profile:
        assert with_gradient(lambda: torch.nn.BatchNorm2d(2))(x).is_cuda
    assert "aten::batch_norm" in [event.key for event in profile.key_averages()]


def test_devices_do_not_mix():
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(2, device="cuda") + torch.ones(2)
    with pytest.raises(RuntimeError, match="same device"):
        torch.nn.Embedding(4, 2).cuda()(torch.tensor([1]))
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(4)[torch.tensor([1, 2], device="cuda")]


def test_random_numbers_follow_the_cuda_generator_alone():
    torch.manual_seed(1)
    on_cpu = torch.get_rng_state()
    first, second = torch.randn(4, device="cuda"), torch.randn(4, device="cuda")
    assert torch.equal(torch.get_rng_state(), on_cpu) and not torch.equal(first, second)
    torch.cuda.manual_seed(1)
    assert torch.equal(torch.randn(4, device="cuda"), first)
    assert torch.equal(torch.randn(4, device="cuda", generator=torch.Generator("cuda").manual_seed(1)), first)


def test_memory_is_accounted_for_and_can_run_out():
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    torch.empty(1000, device="cuda")
    assert (torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()) == (before, before + 4000)
    with pytest.raises(RuntimeError, match="out of memory"):
        torch.empty(1 << 40, device="cuda")


@pytest.mark.warpcount_allow("uninitialized")
def test_unwritten_elements_are_a_finding_only_where_they_are_read():
    x = torch.empty(4, 8, device="cuda")
    x[:, :4] = 1
    with warpcount.record() as clean:
        assert x.clone()[:, :4].sum() == 16 and x[:, [0, 1]].sum() == 8
    with warpcount.record() as faulty:
        x.clone().cpu()
    assert clean.findings == [] and "64 bytes" in faulty.findings[0].message


@pytest.mark.warpcount_allow("uninitialized")
def test_an_empty_tensor_whose_values_an_operator_ignores_is_no_finding():
    x = torch.ones(4, 4, device="cuda")
    image, weights = x[None, None], torch.nn.Parameter(x.clone())
    weights.grad = x
    with warpcount.record() as clean:
        x @ x[0]
        torch.nn.grad.conv2d_weight(image, (1, 1, 1, 1), image)
        torch.nn.grad.conv2d_input(image.shape, image[..., :1, :1], image)
        torch.optim.SGD([weights], momentum=0.9, fused=True).step()
    with warpcount.record() as faulty:
        torch.addmm(torch.empty_like(x), x, x)
    assert clean.findings == [] and [finding.kind for finding in faulty.findings] == ["uninitialized"]
