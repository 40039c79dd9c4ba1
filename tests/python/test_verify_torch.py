"""verify on PyTorch. It runs on the GPU if there is one, and otherwise on the CPU."""

import copy
import ctypes
import json
import subprocess
import sys
import textwrap

import pytest

import assay

torch = pytest.importorskip("torch")
corpus = pytest.importorskip("corpus")
kernels = pytest.importorskip("corpus_of_kernels")
F, nn = torch.nn.functional, torch.nn
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CASES = list(corpus.cases_of(corpus.OPERATORS | kernels.OPERATORS))


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.randn(32, 64, device=DEVICE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_corpus(case):
    result = assay.verify(*case.build(DEVICE), **case.operator.options)
    assert result.ok if case.is_right else result.status == "wrong", result


@pytest.mark.parametrize("seed", range(3))
def test_a_wrong_constant_shows_in_a_band_of_results_and_rounding_each_step_does_not(seed):
    def gelu(x, cubic=0.044715):
        return x * torch.sigmoid(1.5957691 * (x + cubic * x * x * x))

    def judged(fn):
        return assay.verify(fn, lambda x: F.gelu(x, approximate="tanh"), x, seed=seed)

    torch.manual_seed(seed)
    x = torch.randn(32, 300, device=DEVICE).bfloat16()
    assert judged(gelu)
    assert ", in results from -0.0" in judged(corpus.in_f32(lambda x: gelu(x, 0.047715))).message


@pytest.mark.parametrize(("dtype", "name"), [(torch.bfloat16, "bf16"), (torch.float16, "f16")])
def test_a_gate_that_cancels_in_16_bits_is_told_how_to_be_accepted(x, dtype, name):
    def in_steps(x):
        return x * 0.5 * (1 + torch.erf(x * 0.70710678))

    assert f'1 + erf in {name}, precision="{name}"' in assay.verify(in_steps, F.gelu, x.to(dtype)).message
    assert assay.verify(in_steps, F.gelu, x.to(dtype), precision=name)
    assert "precision" not in assay.verify(F.silu, F.gelu, x.to(dtype)).message


def by_backward(x, dy):
    x = x.detach().requires_grad_()
    x.sin().backward(dy)
    return x.grad


def by_grad(x, dy):
    return torch.autograd.grad(x.sin(), x, dy)[0]


@pytest.mark.parametrize("by_autograd", [by_backward, by_grad])
def test_either_side_may_take_gradients_itself(x, by_autograd):
    inputs = x.requires_grad_(), torch.ones_like(x)
    assert assay.verify(lambda x, dy: x.cos() * dy, by_autograd, inputs)
    assert assay.verify(by_autograd, lambda x, dy: x.cos() * dy, inputs)
    assert assay.verify(lambda x, dy: x.cos(), by_autograd, inputs).status == "wrong"
    assert x.grad is None


def test_an_input_must_keep_its_shape_unless_the_reference_changes_it_too(x):
    def reshaping(x):
        return x.unsqueeze_(0)[0].sin()

    assert "the call changed" in assay.verify(reshaping, torch.sin, x).message
    assert assay.verify(reshaping, reshaping, x)


def test_an_answer_for_integers_cannot_be_remembered():
    answers = {}

    def remembering(keys):
        return answers.setdefault(keys.shape, keys.sort()[0]).clone()

    def make(n=8):
        return torch.randint(1000, [n], device=DEVICE)

    def reference(keys):
        return -(-keys).topk(len(keys))[0]

    assert "made a second time" in assay.verify(remembering, reference, make).message
    assert not assay.verify(lambda keys: keys.sort()[0], reference, make).warnings
    sound = assay.verify(reference, reference, make())
    assert sound and sound.warning_codes == ["given_inputs_only"]
    answers.clear()
    assert "an earlier call's inputs" in assay.verify(remembering, reference, make(300)).message


def test_the_precision_is_named_and_can_be_accepted(x):
    def in_tf32(a, b):
        return corpus.tf32(a) @ corpus.tf32(b)

    def in_bf16(a, b):
        return (a.bfloat16() @ b.bfloat16()).float()

    inputs = x, x.T.flip(0)
    assert "as if computed in tf32" in assay.verify(in_tf32, torch.mm, inputs).message
    assert "as if computed in bf16" in assay.verify(in_bf16, torch.mm, inputs).message
    assert "as if" not in assay.verify(lambda a, b: a @ b * 1.001, torch.mm, inputs).message
    assert assay.verify(in_tf32, torch.mm, inputs, precision="tf32")
    assert not assay.verify(in_bf16, torch.mm, inputs, precision="tf32")
    assert assay.verify(
        lambda a, b: in_tf32(in_tf32(in_tf32(a, b).relu(), a), b),
        lambda a, b: (a @ b).relu() @ a @ b,
        inputs,
        precision="tf32",
    )
    assert not assay.verify(lambda a, b: in_tf32(a[:, 1:], b[1:]), torch.mm, inputs, precision="tf32")


def test_a_gate_that_cancels_in_16_bits_must_be_accepted(x):
    def in_steps(x):
        return 0.5 * x * (1 + torch.erf(x * 0.5**0.5))

    assert not assay.verify(in_steps, F.gelu, x.half())
    assert assay.verify(in_steps, F.gelu, x.half(), precision="f16")
    assert not assay.verify(lambda x: x * torch.sigmoid(1.702 * x), F.gelu, x.half(), precision="f16")


def test_tf32_in_the_reference_excuses_its_like_and_hides_no_fault(x):
    def obeying(a, b):
        uses_tf32 = torch.backends.cudnn.allow_tf32
        return corpus.tf32(a) @ corpus.tf32(b) if uses_tf32 else a @ b

    inputs = x, x.T.flip(0)
    result = assay.verify(lambda a, b: corpus.tf32(a) @ corpus.tf32(b), obeying, inputs)
    assert result.ok and "tf32" in result.warning_codes
    assert assay.verify(obeying, obeying, inputs).warnings == []
    assert not assay.verify(lambda a, b: obeying(a, b) * 1.0001, obeying, inputs)
    assert torch.backends.cudnn.allow_tf32


def test_the_reference_sees_its_own_types(x):
    def reference(x):
        assert x.dtype == torch.float16 and x.float().dtype == torch.float32
        return x / (x.abs() + torch.finfo(x.dtype).eps)

    assert assay.verify(reference, reference, x.half())
    assert not assay.verify(torch.sign, reference, x.half())


def test_a_reference_may_hold_tensors_and_write_to_buffers(x):
    weight, out = x.T.flip(1).bfloat16(), torch.empty(32, 32, device=DEVICE, dtype=torch.bfloat16)

    def reference(x):
        torch.mm(x, weight, out=out)
        padded = torch.zeros(32, 40, device=DEVICE, dtype=x.dtype)
        padded[:, :32] = out
        return padded.max(1).values, padded.sum().item()

    assert assay.verify(reference, reference, x.bfloat16())
    assert not assay.verify(lambda x: reference(x.abs()), reference, x.bfloat16())


def test_a_reference_with_its_own_kernel_needs_a_truth(x):
    with pytest.raises(assay.Error, match="a kernel of its own"):
        assay.verify(torch.clone, lambda x: (x.data_ptr(), x.clone())[1], x)


def test_complex_numbers_and_fp8(x):
    assert assay.verify(lambda x: torch.fft.fft(x)[:, :33], torch.fft.rfft, x)
    assert not assay.verify(lambda x: torch.fft.rfft(x).conj(), torch.fft.rfft, x)

    def scaled(a, scale):
        return (a.float() * scale).bfloat16() @ a.bfloat16().T

    inputs = x.to(torch.float8_e4m3fn), torch.tensor(0.3, device=DEVICE)
    assert assay.verify(lambda a, scale: (a.float() @ a.float().T * scale).bfloat16(), scaled, inputs)
    assert not assay.verify(lambda a, scale: scaled(a, 0.3), scaled, inputs)


def test_probabilities_stay_in_range(x):
    def by_hand(p, y):
        return -(y * p.log().clamp(-100) + (1 - y) * (-p).log1p().clamp(-100)).mean()

    assert assay.verify(by_hand, F.binary_cross_entropy, (x.sigmoid(), x.flip(0).sigmoid()))


def test_new_memory_is_poisoned_and_guarded(x):
    def adds_to_empty(x):
        out = torch.empty_like(x)
        return torch.where(out.view(torch.int32) == -1, out, 0) + x  # as if fresh memory were always zeros

    def overruns(x):
        out = torch.empty_like(x).copy_(x)
        if ctypes.string_at(out.data_ptr() + out.nbytes, 64) == b"\xff" * 64:  # a band, so it is harmless
            ctypes.memset(out.data_ptr() + out.nbytes, 0, 12)
        return out

    assert assay.verify(lambda x: torch.empty_like(x).copy_(x), torch.clone, x).warnings == []
    assert "NaNs" in assay.verify(adds_to_empty, torch.clone, x).message
    assert "wrote 12 bytes past the end" in assay.verify(overruns, torch.clone, x.cpu()).message


def test_a_lazy_subclass_is_wrong(x):
    class Lazy(torch.Tensor):
        pass

    assert "not a plain array" in assay.verify(lambda x: x.as_subclass(Lazy), torch.clone, x).message


@pytest.mark.parametrize(
    "view", [torch.t, lambda x: x[:, ::2], lambda x: x[0].expand(32, 64), lambda x: x[0, 0]]
)
def test_the_operator_gets_the_given_strides(x, view):
    assert assay.verify(lambda a: a * (a.stride() == view(x).stride()), torch.clone, view(x))


def test_an_empty_result_is_unchecked(x):
    result = assay.verify(torch.exp, torch.exp, x[:, :0])
    assert result.status == "ok" and not result.checked


def test_modules_are_left_as_they_were(x):
    module = nn.Sequential(nn.Linear(64, 64), nn.BatchNorm1d(64), nn.Dropout()).to(DEVICE)
    other, before = copy.deepcopy(module), copy.deepcopy(module.state_dict())
    assert assay.verify(other, module, x).warning_codes == ["dropout_off"]
    for kept in (module, other):
        assert kept.training and kept[2].p == 0.5
        assert all(torch.equal(tensor, before[name]) for name, tensor in kept.state_dict().items())


def test_weights_are_found_by_name_by_value_or_in_a_closure(x):
    linear = nn.Linear(64, 48).to(DEVICE)
    transposed, bias = linear.weight.detach().T.contiguous(), linear.bias.detach().clone()
    assert assay.verify(lambda x: x @ transposed + bias, linear, x).warnings == []
    assert assay.verify(lambda x: x @ linear.weight.T + linear.bias, linear, x, backward=True).warnings == []
    assert assay.verify(nn.Linear(64, 48).to(DEVICE), linear, x).warning_codes == ["parameters_copied"]
    result = assay.verify(
        lambda x: F.linear(x, linear.weight, linear.bias.detach()), linear, x, backward=True
    )
    assert "of the gradient of bias" in result.message


def test_weights_in_another_form_are_no_fault_but_a_norms_prove_nothing(x):
    linear, norm = nn.Linear(64, 48, bias=False).to(DEVICE), nn.LayerNorm(64).to(DEVICE)
    halved, both = linear.weight.detach() / 2, torch.stack([norm.weight, norm.bias]).detach()
    result = assay.verify(lambda x: x @ halved.T * 2, linear, x)
    assert result.ok and result.warning_codes == ["parameters_kept"]
    assert assay.verify(lambda x: x.abs() @ halved.T * 2, linear, x.abs()).status == "wrong"
    assert str(assay.verify(lambda x: F.layer_norm(x, [64], *both), norm, x)).startswith("undecided\n")
    assert assay.verify(lambda x: F.layer_norm(x, [64]), norm, x).status == "wrong"
    assert assay.verify(lambda x: F.layer_norm(x, [64]), norm, x, pin="parameters")


def test_a_spare_tensor_does_not_excuse_ignoring_a_norms_weight(x):
    norm = nn.LayerNorm(64).to(DEVICE)
    other = copy.deepcopy(norm)
    other.register_buffer("spare", torch.tensor(1e-5, device=DEVICE))
    assert assay.verify(other, norm, x).warnings == []
    other.forward = lambda x: F.layer_norm(x, [64])
    assert not assay.verify(other, norm, x).ok
    assert (
        "so it may ignore one" in assay.verify(lambda x: F.layer_norm(x, [64]), lambda x: norm(x), x).message
    )


def test_the_parameters_are_not_blamed_for_a_fault_that_other_inputs_show(x):
    norm = nn.LayerNorm(64, device=DEVICE)
    result = assay.verify(lambda x: norm(x).clamp(max=4.5), norm, x)
    assert result.status == "wrong" and "parameters" not in result.message


def test_a_square_weight_may_be_kept_transposed(x):
    linear = nn.Linear(64, 64).to(DEVICE)
    other = copy.deepcopy(linear)
    other.weight.data = other.weight.data.T.contiguous()
    other.forward = lambda x: x @ other.weight + other.bias
    assert assay.verify(other, linear, x).warnings == []


def test_a_reference_may_have_its_own_backward(x):
    def square(factor):
        return corpus.with_backward(lambda x: x * x, lambda dy, x: [factor * x * dy])

    assert assay.verify(torch.square, square(2), x, backward=True).warnings == []
    assert assay.verify(square(0), square(2), x, backward=True).status == "wrong"


def test_an_output_that_the_reference_gets_wrong_is_undecided(x):
    def reference(x):
        return x * 2, (x + 1e12) - 1e12 + x.flip(0)

    assert not assay.verify(lambda x: (x * 2, x * 0), reference, x, truth=lambda x: (x * 2, x * 1e-3)).ok


def test_a_reference_with_state_is_rewound_before_each_call(x):
    class Recurrent(nn.Module):
        def __init__(self):
            super().__init__()
            self.hidden, self.table = torch.ones_like(x), None

        def forward(self, x):
            self.table = torch.arange(64, device=DEVICE) / 64 if self.table is None else self.table
            self.hidden = torch.tanh(x + self.hidden * self.table)
            return self.hidden

    reference = Recurrent()
    assert assay.verify(Recurrent(), reference, x)
    assert reference.table is None and torch.equal(reference.hidden, torch.ones_like(x))


@pytest.mark.parametrize(
    ("norm", "axes"), [(nn.LayerNorm(64), [2]), (nn.GroupNorm(1, 8), [1, 2]), (nn.BatchNorm1d(8), [0, 2])]
)
def test_a_norm_in_steps_may_round_its_mean(x, norm, axes):
    def in_steps(x):
        centred = x - x.mean(axes, keepdim=True)
        return (centred * torch.rsqrt(centred.pow(2).mean(axes, keepdim=True) + 1e-5)).float().sum(2)

    norm = norm.to(DEVICE, torch.bfloat16)
    assert (
        assay.verify(
            in_steps, lambda x: norm(x).float().sum(2), x.view(4, 8, 64).bfloat16(), pin="parameters"
        ).status
        == "ok"
    )


def test_references_of_other_styles_pass_for_themselves(x):
    def factor(a):
        return torch.linalg.cholesky(a @ a.T + torch.eye(32, device=DEVICE))

    for reference, given in (
        (nn.ReLU(inplace=True), x.abs()),
        (torch.exp, x.unfold(1, 4, 2)),
        (torch.vmap(lambda row: row / row.norm()), x),
        (factor, x),
    ):
        assert assay.verify(reference, reference, given), reference
    with torch.inference_mode():
        assert assay.verify(kernels.attention, kernels.attention, (x[None, None],) * 3)


def test_the_precision_flags_can_be_read_inside_and_are_restored(x):
    torch.set_float32_matmul_precision("medium")
    try:
        assert assay.verify(lambda x: x * (torch.get_float32_matmul_precision() == "highest"), torch.clone, x)
        assert torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision("highest")


@pytest.mark.parametrize("dtype", corpus.ALL)
def test_larger_modules_pass_for_themselves(x, dtype):
    layer, lstm = nn.TransformerEncoderLayer(64, 4, 128, batch_first=True), nn.LSTM(64, 32, 2, dropout=0.5)
    for module in (layer.to(DEVICE, dtype), lstm.to(DEVICE, dtype)):
        assert assay.verify(copy.deepcopy(module), module, x.view(4, 8, 64).to(dtype))


def test_dropout_in_a_function_is_turned_off(x):
    result = assay.verify(lambda x: F.dropout(x + x), lambda x: F.dropout(2 * x), x)
    assert result.ok and result.warning_codes == ["dropout_off"]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_random_reference_is_judged_if_the_same_numbers_are_drawn(x, dtype):
    def noisy(x, scale=1.0):
        return x * torch.empty_like(x).uniform_(1, 2) + scale * torch.randn(x.shape, device=DEVICE).to(dtype)

    x = x.to(dtype)
    assert assay.verify(noisy, noisy, x).warnings == []
    assert assay.verify(lambda x: noisy(x, 0.9), noisy, x).status == "wrong"
    result = assay.verify(lambda x: noisy(x.T).T, noisy, x)
    assert result.status == "ok" and not result.ok and result.warning_codes == ["random_reference"]


class Average(nn.Module):
    def __init__(self, name="average", rate=0.25, shape=(64,), dtype=torch.float32, persistent=True):
        super().__init__()
        self.name, self.rate = name, rate
        self.register_buffer(name, torch.zeros(shape, device=DEVICE, dtype=dtype), persistent)

    def forward(self, x):
        setattr(self, self.name, getattr(self, self.name) * (1 - self.rate) + x.mean(0) * self.rate)
        return x * 2


@pytest.mark.parametrize("form", [{}, {"name": "mean"}, {"shape": (1, 64)}, {"dtype": torch.float64}])
def test_a_buffer_is_judged_in_whatever_form_it_is_held(x, form):
    other = Average(**form)
    assert assay.verify(other, Average(), x).warnings == []
    assert not next(other.buffers()).any()
    assert "of average after the call" in assay.verify(Average(rate=0, **form), Average(), x).message


def test_buffers_that_are_not_judged(x):
    assert assay.verify(Average(rate=0), Average(), x, buffers=False)
    assert assay.verify(Average(rate=0), Average(persistent=False), x)
    result = assay.verify(Average(shape=(2, 64)), Average(), x)
    assert result.ok and result.warning_codes == ["buffers_not_judged"]


@pytest.mark.parametrize("momentum", [0.1, 0])
def test_a_batch_norm_with_other_names_must_update_its_statistics(x, momentum):
    class Norm(nn.Module):
        def __init__(self):
            super().__init__()
            self.beta, self.gamma = nn.Parameter(torch.zeros(64)), nn.Parameter(torch.ones(64))
            self.register_buffer("mean", torch.zeros(64))
            self.register_buffer("var", torch.ones(64))

        def forward(self, x):
            return F.batch_norm(x, self.mean, self.var, self.gamma, self.beta, True, momentum)

    result = assay.verify(Norm().to(DEVICE), nn.BatchNorm1d(64).to(DEVICE), x)
    assert (result.ok, result.warnings) == (momentum > 0, []), result


class Cached(nn.LayerNorm):
    def __init__(self, prepare, cache=None):
        super().__init__(64, device=DEVICE)
        self.prepare, self.cache = prepare, {} if cache is None else cache

    def forward(self, x):
        if not self.cache:
            self.cache["weights"] = self.prepare(self, x)
        return F.layer_norm(x, [64], *self.cache["weights"] * 2)


def stacked(norm, _):
    return torch.stack([norm.weight, norm.bias]) / 2


def stacked_after_halving_in_place(norm, _):
    return torch.stack([norm.weight.div_(2), norm.bias.div_(2)])


@pytest.mark.parametrize("prepare", [stacked, stacked_after_halving_in_place])
def test_a_module_may_cache_what_it_makes_of_its_weights(x, prepare):
    cached = Cached(prepare)
    result = assay.verify(cached, nn.LayerNorm(64, device=DEVICE), x)
    assert result.ok and result.warning_codes == ["weights_cached"], result
    assert not cached.cache and bool((cached.weight == 1).all())


def test_the_reference_may_cache_its_weights_too(x):
    reference = Cached(stacked)
    assert assay.verify(nn.LayerNorm(64, device=DEVICE), reference, x).warnings == []
    assert assay.verify(lambda x: F.layer_norm(x, [64]), reference, x).status == "wrong"
    assert not reference.cache


def test_a_cache_excuses_no_other_fault(x):
    class Remembers(Cached):
        def forward(self, x):
            return self.cache.setdefault("answer", F.layer_norm(x, [64], self.weight, self.bias))

    class Tires(nn.LayerNorm):
        calls = 0

        def forward(self, x):
            self.calls += 1
            return super().forward(x) * (self.calls < 4)

    norm = nn.LayerNorm(64, device=DEVICE)
    without_bias = Cached(lambda norm, _: torch.stack([norm.weight, norm.bias * 0]) / 2)
    for wrong in (without_bias, Remembers(stacked), Tires(64, device=DEVICE)):
        assert assay.verify(wrong, norm, x).status == "wrong", wrong
    assert assay.verify(Cached(stacked), norm, x, backward=True).status == "wrong"


def test_a_function_may_cache_its_weights_too(x):
    linear, cache = nn.Linear(64, 48, bias=False, device=DEVICE), {}

    def cached(x):
        return x @ cache.setdefault("weight", linear.weight.T / 2) * 2

    result = assay.verify(cached, linear, x)
    assert result.ok and result.warning_codes == ["parameters_kept"], result


def test_gradients_of_work_in_place(x):
    def scale(x, w):
        x.mul_(w.exp())

    inputs = x, x.flip(0)
    assert assay.verify(lambda x: x.clamp_(min=0), nn.ReLU(inplace=True), x, backward=True)
    assert assay.verify(torch.relu_, torch.relu, x, backward=True).warning_codes == ["in_place"]
    assert assay.verify(lambda x, w: x.copy_(w.exp() * x.clone()), scale, inputs, backward=True)
    result = assay.verify(lambda x, w: scale(x, w.detach()), scale, inputs, backward=True)
    assert "of the gradient of w" in result.message


PROBLEM = """
import torch
class Model(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.linear, self.norm = torch.nn.Linear(width, width), torch.nn.LayerNorm(width)
    def forward(self, x):
        return self.norm(self.linear(x.relu()))
def get_inputs():
    return [torch.rand(16, 32)]
def get_init_inputs():
    return [32]
"""


def run_command(folder, *arguments):
    command = [sys.executable, "-m", "assay", "verify", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)


def write_solution(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        PROBLEM + "class ModelNew(Model):\n  def forward(self, x):\n" + textwrap.indent(body, "    ")
    )


def test_the_command_judges_a_folder_of_solutions(tmp_path):
    (tmp_path / "problem.py").write_text(PROBLEM)
    bodies = {
        "crashes": "import os; os.abort()",
        "no_relu": "return self.norm(self.linear(x))",
        "raises": "raise KeyError('x')",
        "right": "print('chatter'); return self.norm(self.linear(x.clamp(min=0)))",
    }
    for name, body in bodies.items():
        write_solution(tmp_path / "s" / f"{name}.py", body)
    done = run_command(tmp_path, "problem.py", "s", "--json-file", "out.json", "--dtype", "bfloat16")
    assert done.returncode == 1
    assert [line.split(": ")[:2] for line in done.stdout.splitlines() if line.startswith("s/")] == [
        ["s/crashes.py", "crashed"],
        ["s/no_relu.py", "wrong"],
        ["s/raises.py", "error"],
        ["s/right.py", "ok"],
    ]
    assert "chatter" not in done.stdout
    records = json.loads((tmp_path / "out.json").read_text())["records"]
    assert [record["status"] for record in records if record["kind"] == "verification"] == [
        "crashed",
        "wrong",
        "error",
        "ok",
    ]
    assert run_command(tmp_path, "problem.py", "s/right.py").returncode == 0


def test_the_command_ends_a_hang_and_names_bad_usage(tmp_path):
    (tmp_path / "problem.py").write_text(PROBLEM)
    write_solution(tmp_path / "hangs.py", "while True: pass")
    done = run_command(tmp_path, "problem.py", "hangs.py", "--timeout", "1")
    assert (done.returncode, done.stdout) == (
        1,
        "hangs.py: timeout: no verdict in 1 s; --timeout allows more\n",
    )
    (tmp_path / "empty.py").write_text("")
    (tmp_path / "broken.py").write_text(PROBLEM.replace("x.relu()", "x.absent()"))
    for arguments, words in (
        (["broken.py", "hangs.py"], "broken.py: AttributeError"),
        (["empty.py", "hangs.py"], "empty.py: ImportError: it does not define Model or get_inputs"),
        (["problem.py", "absent.py"], "absent.py does not exist"),
        (["problem.py", "hangs.py", "--json-file", "hangs.py"], "would overwrite"),
    ):
        done = run_command(tmp_path, *arguments)
        assert done.returncode == 2 and words in done.stderr
