"""Builds flashAttention into a PyTorch operator, checks it, and times it beside PyTorch's own."""

import contextlib
import itertools
import math
import sys
from functools import partial
from pathlib import Path

with contextlib.suppress(ModuleNotFoundError):  # Without PyTorch, `run` never calls `main`.
    import torch

HERE = Path(__file__).resolve().parent


def load_operator(lesson_folder, nvcc_flags=()):
    """Compiles binding.cu, and loads it. The folder holds the exported lessons."""
    from torch.utils import cpp_extension

    cpp_extension.load(
        name="flashAttention",
        sources=[str(HERE / "binding.cu")],
        extra_include_paths=[lesson_folder],
        extra_cuda_cflags=list(nvcc_flags),
        build_directory=lesson_folder,
        is_python_module=False,
    )

    @torch.library.register_fake("flashAttention::attend")  # For torch.compile.
    def _(q, k, v, causal=False):
        return q.new_empty(q.shape)

    # rmsNorm's script explains why backward() fails by way of a second operator.
    @torch.library.custom_op("flashAttention::no_backward", mutates_args=())
    def no_backward(gradient: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError("the backward pass of attend is not implemented")

    def setup_context(ctx, inputs, output):
        ctx.key_heads = inputs[1].shape[1]

    def backward(ctx, of_out):
        of_q = no_backward(of_out)
        of_k = of_q[:, : ctx.key_heads]  # torch.compile checks the shapes of the gradients.
        return of_q, of_k, of_k, None

    no_backward.register_fake(torch.empty_like)
    torch.library.register_autograd("flashAttention::attend", backward, setup_context=setup_context)
    return torch.ops.flashAttention.attend


def in_pytorch(back_end, q, k, v, causal):
    """With no back end, PyTorch chooses one."""
    from torch.nn.attention import sdpa_kernel

    with contextlib.nullcontext() if back_end is None else sdpa_kernel(back_end):
        return torch.nn.functional.scaled_dot_product_attention(
            q, k, v, is_causal=causal, enable_gqa=q.shape != k.shape
        )


# ---- Checking and timing ----


def random_inputs(*shape, hard=False, group=1):
    """Hard inputs put most of the weight on a few keys, and have scores that overflow exp."""
    q, k = torch.randn(2, *shape, device="cuda")
    v = 2 * torch.rand(shape, device="cuda") - 1
    if hard:
        q *= 4.0 ** torch.randint(0, 3, (*shape[:-1], 1), device="cuda")
        q[..., 0], k[..., 0] = 256 * torch.rand(shape[:-1], device="cuda") - 128, 16
    return q.half(), k[:, ::group].half().contiguous(), v[:, ::group].half().contiguous()


def expected_of(q, k, v, causal):
    """Computed in doubles, one head at a time. problem.cuh explains the tolerance."""
    batch, heads, tokens, size = q.shape
    k, v = (tensor.repeat_interleave(heads // k.shape[1], dim=1) for tensor in (k, v))
    out = torch.empty(q.shape, device="cuda")
    later = torch.ones(tokens, tokens, dtype=torch.bool, device="cuda").triu(1)
    for head in itertools.product(range(batch), range(heads)):
        scores = q[head].double() @ k[head].double().T / math.sqrt(size)
        if causal:
            scores.masked_fill_(later, -math.inf)
        out[head] = scores.softmax(-1) @ v[head].double()
    return [(out, 2**-10, 2**-10)]


def check_results(bench, attend):
    shapes = [(2, 3, 333, 128), (3, 2, 405, 64), (1, 1, 1, 64), (0, 2, 8, 64)]
    for shape, causal in itertools.product(shapes, (False, True)):
        inputs = *random_inputs(*shape, hard=True), causal
        bench.check(f"shape {shape}, causal={causal}", attend(*inputs), expected_of(*inputs))
    for group, causal in itertools.product((2, 6), (False, True)):
        inputs = *random_inputs(2, 6, 333, 64, hard=True, group=group), causal
        bench.check(f"groups of {group}, causal={causal}", attend(*inputs), expected_of(*inputs))

    def doubled(q, *others):  # PyTorch's own operation feeds the operator.
        return attend(2 * q, *others)

    compiled = torch.compile(doubled, fullgraph=True, dynamic=True)
    for shape in shapes[:2]:
        q, *others = inputs = *random_inputs(*shape), True
        bench.check(f"compiled {shape}", compiled(*inputs), expected_of(2 * q, *others))

    bench.check_stream(partial(attend, *inputs), expected_of(*inputs))
    torch.library.opcheck(attend.default, inputs)
    bench.passed("opcheck")


def check_errors(bench, attend):
    q, k, v = random_inputs(1, 8, 8, 64)
    shifted = q.new_empty(1 + q.numel())[1:].view(q.shape)
    for words, *arguments in [
        ("q must be float16", q.float(), k, v),
        ("q must be on a GPU", q.cpu(), k.cpu(), v.cpu()),
        ("v must be on a GPU", q, k, v.cpu()),
        ("k must be contiguous", q, k.transpose(1, 2), v),
        ("k must have the shape of q", q, k[:, :, :4].contiguous(), v),
        ("v must have the shape of k", q, k[:, :4], v),
        ("must be a multiple of k's 3", q, k[:, :3], v[:, :3]),
        ("q must have the shape", q[0], k[0], v[0]),
        ("a head size of 64 or 128", *random_inputs(1, 1, 8, 96)),
        ("aligned to 16 bytes", shifted, k, v),
    ]:
        bench.check_refusal(words, words, partial(attend, *arguments))
    compiled = torch.compile(lambda *inputs: attend(*inputs), fullgraph=True)
    k, v = k[:, :4].clone(), v[:, :4].clone()
    for name, call in [("eager", attend), ("compiled", compiled)]:
        out = call(q, k, torch.nn.Parameter(v))
        bench.check(f"a parameter, {name}", out.detach(), expected_of(q, k, v, False))
        bench.check_refusal(f"backward, {name}", "not implemented", out.sum().backward)


def back_ends(bench, inputs, suffix=""):
    """The back ends that accept these inputs on this GPU, or else PyTorch's own choice."""
    from torch.nn.attention import SDPBackend

    found = []
    for name, label, back_end in [
        ("cudnn", "cuDNN", SDPBackend.CUDNN_ATTENTION),
        ("flash", "FlashAttention-2", SDPBackend.FLASH_ATTENTION),
    ]:
        if said := bench.refusal_of(partial(in_pytorch, back_end, *inputs)):
            bench.leave_out(name + suffix, f"a GPU and inputs that {label} accepts ({said})")
        else:
            found.append((name, label, back_end))
    return found or [("default", "PyTorch's choice", None)]


def our_form(attend, inputs):
    step = torch.ops.flashAttention.step()
    return "lesson", f"the lesson's step {step}", partial(attend, *inputs), "step", step


def their_form(name, label, back_end, inputs):
    return name, label, partial(in_pytorch, back_end, *inputs), "library"


def main(bench):
    attend = load_operator(bench.build.folder, bench.build.nvcc_flags)
    check_results(bench, attend)
    check_errors(bench, attend)

    tokens = bench.options.size
    q, k, v = random_inputs(4, 16, tokens, 128)
    for causal, suffix in [(False, ""), (True, "_causal")]:
        inputs = q, k, v, causal
        theirs = [their_form(*rival, inputs) for rival in back_ends(bench, inputs, suffix)]
        bench.time_in_turn(
            f"From PyTorch: {tokens:,} tokens, 64 heads in all, head size 128{causal * ', causal'}",
            [our_form(attend, inputs), *theirs],
            expected_of(*inputs),
            size=4 * q.nbytes,
            flops=(2 if causal else 4) * q.numel() * tokens,
            suffix=suffix,
        )


# The name; the batch, heads, tokens and head size; the size of a group; the causal mask.
SHAPES = [
    ("BERT, 1 × 128 tokens", (1, 12, 128, 64), 1, False),
    ("BERT, 32 × 512 tokens", (32, 12, 512, 64), 1, False),
    ("ViT-B, 64 × 197 tokens", (64, 12, 197, 64), 1, False),
    ("ViT-L, 16 × 577 tokens", (16, 16, 577, 64), 1, False),
    ("Whisper, 1,500 tokens", (1, 20, 1500, 64), 1, False),
    ("GPT-2, 8 × 1,024 tokens", (8, 12, 1024, 64), 1, True),
    ("96 heads of 64, 1,024 tokens", (8, 12, 1024, 64), 1, False),
    ("48 heads of 64, 4,608 tokens", (2, 24, 4608, 64), 1, False),
    ("Llama 1B, 8,192 tokens", (1, 32, 8192, 64), 4, True),
    ("Llama 8B, 128 tokens", (1, 32, 128, 128), 4, True),
    ("Llama 8B, 512 tokens", (1, 32, 512, 128), 4, True),
    ("Llama 8B, 3 × 2,001 tokens", (3, 32, 2001, 128), 4, True),
    ("64 heads of 128, 4,096 tokens", (4, 16, 4096, 128), 1, False),
    ("1 head of 128, 8,191 tokens", (1, 1, 8191, 128), 1, False),
]


def sweep(bench):
    attend = load_operator(bench.build.folder, bench.build.nvcc_flags)
    tiny = *random_inputs(1, 2, 16, 64), True
    _, label, back_end = rival = back_ends(bench, tiny)[0]
    for name, shape, group, causal in SHAPES:
        inputs = *random_inputs(*shape, group=group), causal
        if said := bench.refusal_of(partial(in_pytorch, back_end, *inputs)):
            bench.leave_out(name, f"a shape that {label} accepts ({said})")
            continue
        forms = [our_form(attend, inputs), their_form(*rival, inputs)]
        bench.time_shape(name, forms, expected_of(*inputs))

    # Naming a back end takes time too, so this is the plain call, in which PyTorch chooses.
    plain = partial(torch.nn.functional.scaled_dot_product_attention, *tiny[:3], is_causal=True)
    forms = [our_form(attend, tiny), ("pytorch", "PyTorch's choice", plain, "library")]
    bench.time_calls(forms, expected_of(*tiny))


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(HERE.parents[3] / "tools"))
    from catalogue.pytorch.script import Size, run

    sys.exit(run(__file__, __doc__, Size("Tokens in each sequence", 1001, 4096), main, sweep))
