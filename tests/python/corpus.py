"""Right and wrong implementations of common operators, in PyTorch. They run on a CPU and on a GPU."""

import math
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import nn

F32, F16, BF16 = torch.float32, torch.float16, torch.bfloat16
ALL, HALVES = (F32, F16, BF16), (F16, BF16)


@dataclass
class Operator:
    """Each implementation is a function, or a function and the types in which it deserves its label."""

    reference: object
    inputs: object  # gets a function that makes normal numbers of a shape
    right: dict
    wrong: dict
    options: dict = field(default_factory=dict)
    is_module: bool = False  # then the reference and the implementations are called to make modules


def in_f32(fn):
    return lambda *arrays: fn(*(a.float() if a.is_floating_point() else a for a in arrays)).to(
        arrays[0].dtype
    )


def tf32(x):
    return (x.float().view(torch.int32) & ~0x1FFF).view(F32)


def changed(fn, change):
    def run(*arrays):
        y = fn(*arrays).clone()
        change(y)
        return y

    return run


def in_sequence(x):
    total = torch.zeros_like(x[..., 0], dtype=F32)
    for column in x.unbind(-1):
        total += column
    return total.to(x.dtype)


def split_k(a, b, step=64, keep=F32, first=0, last=None):
    total = torch.zeros(a.shape[0], b.shape[1], dtype=keep, device=a.device)
    for k in range(first, last or a.shape[1], step):
        end = min(k + step, last or a.shape[1])
        total += (a[:, k:end].float() @ b[k:end].float()).to(keep)
    return total.to(a.dtype)


def three_tf32(a, b):
    return tf32(a) @ tf32(b) + (tf32(a - tf32(a)) @ tf32(b) + tf32(a) @ tf32(b - tf32(b)))


def rms_norm(x, w, eps=1e-6, terms=None):
    wide = x.float()
    return (wide * torch.rsqrt(wide[..., :terms].pow(2).mean(-1, keepdim=True) + eps)).to(x.dtype) * w


def layer_norm(x, w, b, variance=lambda x: x.var(-1, keepdim=True, correction=0), eps=1e-5):
    return (x - x.mean(-1, keepdim=True)) * torch.rsqrt(variance(x) + eps) * w + b


def softmax(x, shift=lambda x: x.amax(-1, keepdim=True), terms=None):
    e = torch.exp(x - shift(x))
    return e / e[..., :terms].sum(-1, keepdim=True)


def flash(q, k, v, start=-math.inf, mask=-math.inf, diagonal=0, rescales=True, scale=None, tile=16):
    scores = q.float() @ k.float().mT * (scale or q.shape[-1] ** -0.5)
    scores = scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(1 + diagonal), mask)
    top, total, out = torch.full_like(scores[..., :1], start), 0, 0
    for first in range(0, k.shape[-2], tile):
        block = scores[..., first : first + tile]
        new_top = torch.maximum(top, block.amax(-1, keepdim=True))
        p, shrink = torch.exp(block - new_top), torch.exp(top - new_top)
        total = total * shrink + p.sum(-1, keepdim=True)
        out = (
            out * (shrink if rescales else 1)
            + p.to(v.dtype).float() @ v[..., first : first + tile, :].float()
        )
        top = new_top
    return (out / total).to(q.dtype)


def attention_in_steps(q, k, v):
    scores = q @ k.mT / math.sqrt(q.shape[-1])
    return scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(1), -math.inf).softmax(-1) @ v


def rope(x, base=10000.0, angles_in=F32, offset=0, sign=1):
    length, half = x.shape[-2], x.shape[-1] // 2
    rates = base ** (-torch.arange(half, device=x.device).float() / half)
    angles = ((torch.arange(length, device=x.device) + offset)[:, None] * rates).to(angles_in).float()
    a, b = x.float().chunk(2, -1)
    return torch.cat(
        [a * angles.cos() - sign * b * angles.sin(), b * angles.cos() + sign * a * angles.sin()], -1
    ).to(x.dtype)


def rope_by_complex(x):
    length, half = x.shape[-2], x.shape[-1] // 2
    rates = torch.exp(torch.arange(half, device=x.device) * (-math.log(10000) / half))
    turned = torch.complex(*x.float().chunk(2, -1)) * torch.exp(
        1j * torch.outer(torch.arange(length, device=x.device), rates)
    )
    return torch.cat([turned.real, turned.imag], -1).to(x.dtype)


def conv_by_gemm(x, w, b):
    return (w.flatten(1) @ F.unfold(x, 3, padding=1) + b[:, None]).view(x.shape[0], -1, *x.shape[2:])


def conv_by_fft(x, w, b, padding=2):
    size = [length + padding for length in x.shape[2:]]
    spectrum = torch.einsum("nihw,oihw->nohw", torch.fft.rfft2(x, size), torch.fft.rfft2(w.flip(2, 3), size))
    y = torch.fft.irfft2(spectrum, size).roll((-1, -1), (2, 3))
    return y[..., : x.shape[2], : x.shape[3]] + b[:, None, None]


def conv_by_winograd(x, w, b, sixth=1 / 6):
    """F(4x4, 3x3), which interpolates at 0, 1, -1, 2, -2 and infinity."""
    points = torch.tensor([0.0, 1, -1, 2, -2], device=x.device)
    to_weights, to_outputs = (
        torch.cat([torch.vander(points, n, True), torch.eye(n, device=x.device)[-1:]]) for n in (3, 4)
    )
    to_weights *= x.new_tensor([1 / 4, -sixth, -sixth, 1 / 24, 1 / 24, 1])[:, None]
    rows = [4, 0, -5, 0, 1, 0], [0, -4, -4, 1, 1, 0], [0, 4, -4, -1, 1, 0], [0, -2, -1, 2, 1, 0]
    to_inputs = x.new_tensor([*rows, [0, 2, -1, -2, 1, 0], [0, 4, 0, -5, 0, 1]])
    tiles = to_inputs @ F.pad(x, [1, 4, 1, 4]).unfold(2, 6, 4).unfold(3, 6, 4) @ to_inputs.T
    products = torch.einsum("nirchw,oihw->norchw", tiles, to_weights @ w @ to_weights.T)
    y = (to_outputs.T @ products @ to_outputs).transpose(3, 4).flatten(4).flatten(2, 3)
    return y[..., : x.shape[2], : x.shape[3]] + b[:, None, None]


def quantize(x, levels=127, rounded=torch.round):
    wide = x.float()
    return rounded(wide / (wide.abs().amax(-1, keepdim=True) / levels)).clamp(-127, 127).to(torch.int8)


def tanh_by_exp(x):
    return 1 - 2 / (torch.exp(2 * x) + 1)


def gelu_by_tanh(x, cubic=0.044715, tanh=torch.tanh):
    return 0.5 * x * (1 + tanh(math.sqrt(2 / math.pi) * (x + cubic * x**3)))


class Block(nn.Module):
    def __init__(self, forward=lambda m, x: m.out(m.drop(F.gelu(m.fc(m.norm(x))))) + x):
        super().__init__()
        self.norm, self.fc, self.out, self.drop = (
            nn.LayerNorm(64),
            nn.Linear(64, 128),
            nn.Linear(128, 64),
            nn.Dropout(0.2),
        )
        self.run = forward

    def forward(self, x):
        return self.run(self, x)


class ConvNorm(nn.Module):
    def __init__(self, forward=lambda m, x: F.max_pool2d(F.relu(m.norm(m.conv(x))), 2), training=False):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(8, 16, 3, padding=1), nn.BatchNorm2d(16)
        self.run = forward
        self.train(training)

    def forward(self, x):
        return self.run(self, x)


def folded(m, x, mean=1, eps=1e-5):
    scale = m.norm.weight.float() * torch.rsqrt(m.norm.running_var.float() + eps)
    bias = (m.conv.bias - mean * m.norm.running_mean.float()) * scale + m.norm.bias
    y = F.conv2d(x, (m.conv.weight * scale[:, None, None, None]).to(x.dtype), bias.to(x.dtype), padding=1)
    return F.relu(F.max_pool2d(y, 2))


def batch_norm_in_steps(m, x, axes=(0, 2, 3), momentum=0.1, correction=1):
    y = m.conv(x).float()
    m.norm.running_mean.lerp_(y.mean((0, 2, 3)).to(x.dtype), momentum)
    m.norm.running_var.lerp_(y.var((0, 2, 3), correction=correction).to(x.dtype), momentum)
    y = (y - y.mean(axes, keepdim=True)) * torch.rsqrt(y.var(axes, keepdim=True, correction=0) + 1e-5)
    return F.max_pool2d(F.relu(y * m.norm.weight[:, None, None] + m.norm.bias[:, None, None]), 2).to(x.dtype)


def with_backward(forward, backward):
    class Function(torch.autograd.Function):
        @staticmethod
        def forward(context, *arrays):
            context.save_for_backward(*arrays)
            return forward(*arrays)

        @staticmethod
        def backward(context, dy):
            gradients = backward(dy.float(), *(array.float() for array in context.saved_tensors))
            return tuple(gradient.to(dy.dtype) for gradient in gradients)

    return Function.apply


def rms_norm_gradients(dy, x, w, projects=1, rows=None):
    r = torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)
    dx = r * (dy * w - projects * x * r * (dy * w * x * r).mean(-1, keepdim=True))
    return dx, (dy * x * r)[:rows].sum(0)


def labels(randn, count, classes):
    return (randn(count).float().sigmoid() * classes).long().clamp(max=classes - 1)


OPERATORS = {
    "matmul": Operator(
        torch.matmul,
        lambda randn: (randn(48, 1000), randn(1000, 56)),
        right={
            "transposed": lambda a, b: (b.T @ a.T).T,
            "split_k": split_k,
            "in_sequence": lambda a, b: in_sequence(a.float()[:, None] * b.float().T).to(a.dtype),
            "in_f64": lambda a, b: (a.double() @ b.double()).to(a.dtype),
            "two_halves": lambda a, b: a[:, :500] @ b[:500] + a[:, 500:] @ b[500:],
            "three_tf32": (three_tf32, [F32]),
        },
        wrong={
            "tf32": (lambda a, b: tf32(a) @ tf32(b), [F32]),
            "bf16_operands": (
                lambda a, b: (a.bfloat16().float() @ b.bfloat16().float()).to(a.dtype),
                [F32, F16],
            ),
            "narrow_accumulator": (lambda a, b: split_k(a, b, 4, a.dtype), HALVES),
            "drops_the_last_term": lambda a, b: split_k(a, b, last=999),
            "drops_the_first_term": lambda a, b: split_k(a, b, first=1),
            "last_column_is_zero": changed(torch.matmul, lambda y: y[:, -1].zero_()),
            "one_tile_is_off": changed(torch.matmul, lambda y: y[16:32, 32:48].mul_(1.1)),
            "one_element_is_swapped": changed(torch.matmul, lambda y: y[17, 4].copy_(y[4, 17])),
            "clamps": lambda a, b: (a @ b).clamp(-1000, 1000),
        },
    ),
    "linear_relu": Operator(
        lambda x, w, b: F.relu(F.linear(x, w, b)),
        lambda randn: (randn(64, 256), randn(96, 256) / 16, randn(96) / 16),
        right={
            "in_steps": lambda x, w, b: (x @ w.T + b).clamp(min=0),
            "split_k": in_f32(lambda x, w, b: F.relu(split_k(x, w.T, 32) + b)),
        },
        wrong={
            "no_bias": lambda x, w, b: F.relu(x @ w.T),
            "bias_after_relu": lambda x, w, b: F.relu(x @ w.T) + b,
            "leaks": lambda x, w, b: F.leaky_relu(F.linear(x, w, b), 0.001),
        },
    ),
    "rms_norm": Operator(
        rms_norm,
        lambda randn: (randn(32, 1000), randn(1000) * 0 + 1),
        right={
            "fused": in_f32(rms_norm),
            "divides": in_f32(lambda x, w: x / torch.sqrt(in_sequence(x * x)[:, None] / 1000 + 1e-6) * w),
            "built_in": lambda x, w: F.rms_norm(x, [1000], w, 1e-6),
            "in_steps": (
                lambda x, w: x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * w,
                [F32, BF16],
            ),
        },
        wrong={
            "no_eps": lambda x, w: rms_norm(x, w, 0),
            "other_eps": lambda x, w: rms_norm(x, w, 1e-5),
            "eps_outside": in_f32(lambda x, w: x / (x.pow(2).mean(-1, keepdim=True).sqrt() + 1e-6) * w),
            "no_weight": lambda x, w: rms_norm(x, 1),
            "drops_the_tail": lambda x, w: rms_norm(x, w, terms=992),
            "subtracts_the_mean": lambda x, w: F.layer_norm(x, [1000], w, eps=1e-6),
            "squares_in_f16": (
                lambda x, w: x * torch.rsqrt((x * x).float().mean(-1, keepdim=True) + 1e-6).half() * w,
                [F16],
            ),
        },
    ),
    "layer_norm": Operator(
        lambda x, w, b: F.layer_norm(x, [768], w, b),
        lambda randn: (randn(32, 768), randn(768) * 0 + 1, randn(768) * 0),
        right={
            "two_passes": in_f32(layer_norm),
            "in_sequence": in_f32(
                lambda x, w, b: layer_norm(
                    x, w, b, lambda x: in_sequence((x - in_sequence(x)[:, None] / 768) ** 2)[:, None] / 768
                )
            ),
            "in_steps": layer_norm,
            "one_pass": (
                in_f32(
                    lambda x, w, b: layer_norm(
                        x, w, b, lambda x: (x * x).mean(-1, True) - x.mean(-1, True) ** 2
                    )
                ),
                [BF16],
            ),
        },
        wrong={
            "one_pass": (
                lambda x, w, b: layer_norm(x, w, b, lambda x: (x * x).mean(-1, True) - x.mean(-1, True) ** 2),
                ALL,
            ),
            "unbiased": (
                in_f32(lambda x, w, b: layer_norm(x, w, b, lambda x: x.var(-1, keepdim=True))),
                [F32],
            ),
            "other_eps": in_f32(lambda x, w, b: layer_norm(x, w, b, eps=1e-6)),
            "no_bias": lambda x, w, b: F.layer_norm(x, [768], w),
            "no_mean": lambda x, w, b: F.rms_norm(x, [768], w, 1e-5) + b,
        },
    ),
    "softmax": Operator(
        lambda x: x.softmax(-1),
        lambda randn: (randn(32, 1000),),
        right={
            "in_steps": softmax,
            "fused": in_f32(softmax),
            "by_logsumexp": in_f32(lambda x: (x - x.logsumexp(-1, True)).exp()),
            "by_exp2": in_f32(
                lambda x: (e := torch.exp2(x * 1.442695041 - x.amax(-1, True) * 1.442695041))
                * (1 / in_sequence(e)[:, None])
            ),
        },
        wrong={
            "no_maximum": in_f32(lambda x: softmax(x, lambda x: 0)),
            "maximum_from_zero": in_f32(lambda x: softmax(x, lambda x: x.amax(-1, True).clamp(min=0))),
            "one_maximum": in_f32(lambda x: softmax(x, torch.max)),
            "drops_the_last_term": in_f32(lambda x: softmax(x, terms=-1)),
            "pads_with_zeros": lambda x: F.pad(x, (0, 1)).softmax(-1)[:, :-1],
            "in_f16": (lambda x: x.half().softmax(-1).float(), [F32]),
        },
    ),
    "log_softmax": Operator(
        lambda x: x.log_softmax(1),
        lambda randn: (randn(4, 16, 12, 12),),
        right={
            "by_logsumexp": lambda x: x - x.logsumexp(1, True),
            "in_steps": in_f32(lambda x: (y := x - x.amax(1, True)) - y.exp().sum(1, True).log()),
        },
        wrong={
            "log_of_softmax": in_f32(lambda x: x.softmax(1).log()),
            "drops_the_last_term": lambda x: x - x[:, :-1].logsumexp(1, True),
        },
    ),
    "attention": Operator(
        lambda q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True),
        lambda randn: (randn(1, 2, 72, 32), randn(1, 2, 72, 32), randn(1, 2, 72, 32)),
        right={
            "flash": flash,
            "large_mask": lambda q, k, v: flash(q, k, v, mask=-1e30, tile=64),
            "in_steps": attention_in_steps,
        },
        wrong={
            "sees_the_next": lambda q, k, v: flash(q, k, v, diagonal=1),
            "no_rescaling": lambda q, k, v: flash(q, k, v, rescales=False),
            "maximum_from_zero": lambda q, k, v: flash(q, k, v, start=0),
            "small_mask": lambda q, k, v: flash(q, k, v, mask=-100),
            "other_scale": lambda q, k, v: flash(q, k, v, scale=1 / 6),
            "tf32": (lambda q, k, v: flash(tf32(q), tf32(k), tf32(v)), [F32]),
            "in_fp8": (lambda q, k, v: flash(q, k, v.to(torch.float8_e5m2).to(v.dtype)), ALL),
        },
    ),
    "rope": Operator(
        rope,
        lambda randn: (randn(2, 600, 16),),
        right={"by_complex": rope_by_complex},
        wrong={
            "angles_in_f16": lambda x: rope(x, angles_in=F16),
            "off_by_one": lambda x: rope(x, offset=1),
            "turns_back": lambda x: rope(x, sign=-1),
            "other_base": lambda x: rope(x, base=10100),
        },
    ),
    "gelu": Operator(
        F.gelu,
        lambda randn: (randn(64, 300),),
        right={
            "by_erf": in_f32(lambda x: 0.5 * x * (1 + torch.erf(x * 0.70710678))),
            "by_erfc": in_f32(lambda x: 0.5 * x * torch.erfc(-x * 0.70710678)),
        },
        wrong={"by_tanh": in_f32(gelu_by_tanh), "by_sigmoid": in_f32(lambda x: x * torch.sigmoid(1.702 * x))},
    ),
    "gelu_tanh": Operator(
        lambda x: F.gelu(x, approximate="tanh"),
        lambda randn: (randn(64, 300),),
        right={
            "by_tanh": in_f32(gelu_by_tanh),
            "by_exp": in_f32(lambda x: gelu_by_tanh(x, tanh=tanh_by_exp)),
        },
        wrong={"mistyped_constant": in_f32(lambda x: gelu_by_tanh(x, 0.047715))},
    ),
    "tanh": Operator(
        torch.tanh,
        lambda randn: (randn(5000),),
        right={"by_exp": in_f32(tanh_by_exp), "by_sigmoid": in_f32(lambda x: 2 * torch.sigmoid(2 * x) - 1)},
        wrong={
            "overflows": in_f32(lambda x: (torch.exp(2 * x) - 1) / (torch.exp(2 * x) + 1)),
            "pade": in_f32(lambda x: (x * (27 + x * x) / (27 + 9 * x * x)).clamp(-1, 1)),
        },
    ),
    "swiglu": Operator(
        lambda a, b: F.silu(a) * b,
        lambda randn: (randn(64, 300), randn(64, 300)),
        right={
            "fused": in_f32(lambda a, b: a * b / (1 + torch.exp(-a))),
            "in_steps": lambda a, b: a * torch.sigmoid(a) * b,
            "by_exp": lambda a, b: a / (1 + torch.exp(-a)) * b,
            "by_tanh": in_f32(lambda a, b: (a / 2 + a / 2 * torch.tanh(a / 2)) * b),
        },
        wrong={
            "swapped": lambda a, b: F.silu(b) * a,
            "overflows": in_f32(lambda a, b: a * b * a.exp() / (1 + a.exp())),
        },
    ),
    "relu": Operator(
        F.relu,
        lambda randn: (randn(64, 300).sigmoid(),),
        right={"by_abs": lambda x: (x + x.abs()) / 2, "by_where": lambda x: torch.where(x > 0, x, 0)},
        wrong={
            "identity": torch.clone,
            "abs": torch.abs,
            "relu6": F.relu6,
            "threshold": lambda x: F.threshold(x, 1e-3, 0),
        },
    ),
    "softplus": Operator(
        F.softplus,
        lambda randn: (randn(5000),),
        right={"guarded": in_f32(lambda x: torch.where(x > 20, x, torch.log(1 + x.exp())))},
        wrong={"overflows": in_f32(lambda x: torch.log1p(x.exp()))},
    ),
    "log1p": Operator(
        torch.log1p,
        lambda randn: (randn(5000).abs(),),
        right={
            "by_atanh": (
                in_f32(lambda x: torch.where(x < 1, 2 * torch.atanh(x / (2 + x)), (1 + x).log())),
                ALL,
            )
        },
        wrong={"adds_one": lambda x: torch.log(1 + x)},
    ),
    "sum": Operator(
        lambda x: x.sum(-1),
        lambda randn: (randn(8, 3000),),
        right={"in_sequence": in_sequence, "in_blocks": lambda x: x.view(8, 30, 100).sum(-1).sum(-1)},
        wrong={
            "drops_the_last_term": lambda x: x[:, :-1].sum(-1),
            "counts_the_first_twice": lambda x: x.sum(-1) + x[:, 0],
            "narrow_accumulator": (lambda x: sum(x.view(8, 750, 4).sum(-1).unbind(-1)), HALVES),
        },
    ),
    "cumsum": Operator(
        lambda x: x.cumsum(-1),
        lambda randn: (randn(8, 512),),
        right={"by_matmul": in_f32(lambda x: x @ torch.ones(512, 512, device=x.device).triu())},
        wrong={
            "exclusive": lambda x: x.cumsum(-1) - x,
            "loses_a_carry": lambda x: x.view(8, 2, 256).cumsum(-1).view(8, 512),
        },
    ),
    "cross_entropy": Operator(
        F.cross_entropy,
        lambda randn: (randn(200, 100), labels(randn, 200, 100)),
        right={
            "fused": in_f32(lambda x, y: in_sequence(x.logsumexp(-1) - x.gather(1, y[:, None])[:, 0]) / 200),
            "in_steps": lambda x, y: -x.log_softmax(-1).gather(1, y[:, None]).mean(),
        },
        wrong={
            "log_of_softmax": in_f32(lambda x, y: F.nll_loss(x.softmax(-1).log(), y)),
            "drops_the_last_row": lambda x, y: F.cross_entropy(x[:-1], y[:-1]),
            "smooths": lambda x, y: F.cross_entropy(x, y, label_smoothing=0.1),
        },
    ),
    "mse": Operator(
        lambda a, b: (a - b).pow(2).mean(),
        lambda randn: (randn(100, 300), randn(100, 300)),
        right={
            "built_in": F.mse_loss,
            "by_rows": in_f32(lambda a, b: in_sequence(in_sequence((a - b) ** 2)) / 30000),
        },
        wrong={
            "drops_the_last_term": in_f32(lambda a, b: (a - b).flatten()[:-1].pow(2).sum() / 30000),
            "expanded": (lambda a, b: (a * a).mean() + (b * b).mean(), ALL),
        },
    ),
    "kl_divergence": Operator(
        lambda p, q: F.kl_div(p.log(), q, reduction="batchmean"),
        lambda randn: (randn(16, 200).softmax(-1), randn(16, 200).softmax(-1)),
        right={"by_ratio": in_f32(lambda p, q: (q * (q / p).log()).sum() / 16)},
        wrong={"swapped": in_f32(lambda p, q: (p * (p / q).log()).sum() / 16)},
    ),
    "argmax": Operator(
        lambda x: x.argmax(-1),
        lambda randn: (randn(64, 500),),
        right={
            "takes_the_last_tie": lambda x: 499 - x.flip(-1).argmax(-1),
            "by_sort": lambda x: x.argsort(-1)[:, -1],
        },
        wrong={
            "starts_from_zero": lambda x: x.clamp(min=0).argmax(-1),
            "skips_the_last": lambda x: x[:, :-1].argmax(-1),
            "compares_in_bf16": (lambda x: x.bfloat16().argmax(-1), [F32]),
        },
    ),
    "quantize": Operator(
        quantize,
        lambda randn: (randn(64, 500),),
        right={
            "by_reciprocal": lambda x: (x.float() * (127 / x.float().abs().amax(-1, True)))
            .round()
            .to(torch.int8)
        },
        wrong={
            "truncates": lambda x: quantize(x, rounded=torch.trunc),
            "to_128": (lambda x: quantize(x, 128), [F32, F16]),
        },
    ),
    "max_pool": Operator(
        lambda x: F.max_pool2d(x, 3, 2, 1),
        lambda randn: (randn(2, 4, 17, 17).sigmoid(),),
        right={
            "by_unfold": lambda x: F.pad(x, [1] * 4, value=-math.inf)
            .unfold(2, 3, 2)
            .unfold(3, 3, 2)
            .amax((4, 5))
        },
        wrong={"pads_with_zeros": lambda x: F.max_pool2d(F.pad(x, [1] * 4), 3, 2)},
    ),
    "convolution": Operator(
        lambda x, w, b: F.conv2d(x, w, b, padding=1),
        lambda randn: (randn(2, 16, 14, 14), randn(12, 16, 3, 3) / 12, randn(12) / 12),
        right={
            "by_gemm": conv_by_gemm,
            "by_fft": in_f32(conv_by_fft),
            "by_winograd": in_f32(conv_by_winograd),
            "channels_last": lambda x, w, b: F.conv2d(
                x.contiguous(memory_format=torch.channels_last), w, b, padding=1
            ),
        },
        wrong={
            "fft_wraps_around": in_f32(lambda x, w, b: conv_by_fft(x, w, b, 0)),
            "winograd_with_a_short_constant": (lambda x, w, b: conv_by_winograd(x, w, b, 0.16667), [F32]),
            "flipped": lambda x, w, b: F.conv2d(x, w.flip(2, 3), b, padding=1),
            "repeats_the_border": lambda x, w, b: F.conv2d(F.pad(x, [1] * 4, "replicate"), w, b),
            "tf32": (lambda x, w, b: F.conv2d(tf32(x), tf32(w), b, padding=1), [F32]),
        },
    ),
    "block": Operator(
        Block,
        lambda randn: (randn(24, 64).sigmoid(),),
        right={
            "same": Block,
            "in_steps": lambda: Block(
                lambda m, x: F.gelu(layer_norm(x, m.norm.weight, m.norm.bias) @ m.fc.weight.T + m.fc.bias)
                @ m.out.weight.T
                + (m.out.bias + x)
            ),
        },
        wrong={
            "ignores_the_norms_weight": lambda: Block(
                lambda m, x: m.out(F.gelu(m.fc(F.layer_norm(x, [64], None, m.norm.bias)))) + x
            ),
            "ignores_the_norms_bias": lambda: Block(
                lambda m, x: m.out(F.gelu(m.fc(F.layer_norm(x, [64], m.norm.weight)))) + x
            ),
            "silu_for_gelu": lambda: Block(lambda m, x: m.out(F.silu(m.fc(m.norm(x)))) + x),
        },
        is_module=True,
    ),
    "logsumexp_layer": Operator(
        lambda: Block(lambda m, x: F.leaky_relu(m.fc(x).logsumexp(-1))),
        lambda randn: (randn(24, 64).sigmoid(),),
        right={"by_maximum": lambda: Block(lambda m, x: torch.maximum(y := m.fc(x).logsumexp(-1), y * 0.01))},
        wrong={"by_abs": lambda: Block(lambda m, x: m.fc(x).logsumexp(-1).abs())},
        is_module=True,
    ),
    "conv_norm": Operator(
        ConvNorm,
        lambda randn: (randn(4, 8, 12, 12).sigmoid(),),
        right={"folded": lambda: ConvNorm(folded)},
        wrong={
            "ignores_the_running_mean": lambda: ConvNorm(lambda m, x: folded(m, x, mean=0)),
            "skips_the_norm": lambda: ConvNorm(lambda m, x: F.max_pool2d(F.relu(m.conv(x)), 2)),
            "pools_before_the_norm": lambda: ConvNorm(
                lambda m, x: F.relu(m.norm(F.max_pool2d(m.conv(x), 2)))
            ),
        },
        is_module=True,
    ),
    "conv_norm_training": Operator(
        lambda: ConvNorm(training=True),
        lambda randn: (randn(4, 8, 12, 12).sigmoid(),),
        right={"in_steps": lambda: ConvNorm(batch_norm_in_steps, True)},
        wrong={
            "by_instance": lambda: ConvNorm(lambda m, x: batch_norm_in_steps(m, x, (2, 3)), True),
            "never_updates": lambda: ConvNorm(lambda m, x: batch_norm_in_steps(m, x, momentum=0), True),
            "saves_the_biased_variance": (
                lambda: ConvNorm(lambda m, x: batch_norm_in_steps(m, x, correction=0), True),
                [F32],
            ),
        },
        is_module=True,
    ),
    "rms_norm_backward": Operator(
        rms_norm,
        lambda randn: (randn(40, 256), randn(256)),
        right={
            "by_hand": with_backward(rms_norm, rms_norm_gradients),
            "built_in": lambda x, w: F.rms_norm(x, [256], w, 1e-6),
        },
        wrong={
            "no_projection": with_backward(rms_norm, lambda *arrays: rms_norm_gradients(*arrays, projects=0)),
            "drops_the_last_row": with_backward(
                rms_norm, lambda *arrays: rms_norm_gradients(*arrays, rows=-1)
            ),
            "detaches_the_weight": lambda x, w: rms_norm(x, w.detach()),
        },
        options={"backward": True},
    ),
}


@dataclass
class Case:
    operator: Operator
    implementation: object
    dtype: torch.dtype
    is_right: bool
    name: str

    def build(self, device, seed=0):
        """Returns the implementation, the reference and their inputs."""
        functions = [self.implementation, self.operator.reference]
        for place, make in enumerate(functions if self.operator.is_module else []):
            torch.manual_seed(seed)
            functions[place] = make().to(device, self.dtype)
        torch.manual_seed(seed)
        return *functions, self.operator.inputs(
            lambda *shape: torch.randn(shape, device=device).to(self.dtype)
        )


def cases_of(operators):
    for operator_name, operator in operators.items():
        for label, implementations in (("right", operator.right), ("wrong", operator.wrong)):
            for name, entry in implementations.items():
                implementation, types = entry if isinstance(entry, tuple) else (entry, ALL)
                for dtype in types:
                    title = f"{operator_name}-{label}-{name}-{str(dtype).removeprefix('torch.')}"
                    yield Case(operator, implementation, dtype, label == "right", title)
