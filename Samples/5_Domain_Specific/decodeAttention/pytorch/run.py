"""Builds decodeAttention into a PyTorch operator, checks it, and times it beside PyTorch's own."""

import contextlib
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
        name="decodeAttention",
        sources=[str(HERE / "binding.cu")],
        extra_include_paths=[lesson_folder],
        extra_cuda_cflags=list(nvcc_flags),
        build_directory=lesson_folder,
        is_python_module=False,
    )

    @torch.library.register_fake("decodeAttention::attend")  # For torch.compile.
    def _(q, k, v, lengths, page_table=None):
        return q.new_empty(q.shape)

    # rmsNorm's script explains why backward() fails by way of a second operator.
    @torch.library.custom_op("decodeAttention::no_backward", mutates_args=())
    def no_backward(gradient: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError("the backward pass of attend is not implemented")

    def remember_shape(ctx, inputs, output):
        ctx.cache_shape = inputs[1].shape

    def backward(context, of_out):
        gradient = no_backward(of_out)
        of_cache = gradient.sum().expand(context.cache_shape)
        return gradient, of_cache, of_cache, None, None

    no_backward.register_fake(torch.empty_like)
    torch.library.register_autograd(
        "decodeAttention::attend", backward, setup_context=remember_shape
    )
    return torch.ops.decodeAttention.attend


def in_pytorch(q, k, v):
    """It takes no lengths, so every sequence must fill the cache."""
    return torch.nn.functional.scaled_dot_product_attention(q, k, v, enable_gqa=True)


# ---- Checking and timing ----


def random_inputs(lengths, heads=32, kv_heads=8, size=128, dtype=None, hard=False):
    """Hard inputs put most of the weight on a few keys, and have scores that overflow exp."""
    dtype, capacity = dtype or torch.float16, max(lengths, default=16)
    q = torch.randn(len(lengths), heads, 1, size, device="cuda", dtype=dtype)
    k = torch.randn(len(lengths), kv_heads, capacity, size, device="cuda", dtype=dtype)
    v = torch.empty_like(k).uniform_(-1, 1)
    v[..., 0] = v[..., 0].abs()  # The other columns' means are near 0, whatever the weights' sum.
    if hard:
        q *= 4.0 ** torch.randint(0, 3, (*q.shape[:-1], 1), device="cuda")
        q[..., 0], k[..., 0] = 256 * torch.rand(q.shape[:-1], device="cuda") - 128, 16
    for sequence, length in enumerate(lengths):
        k[sequence, :, length:] = v[sequence, :, length:] = math.nan
    return q, k, v, torch.tensor(lengths, dtype=torch.int32, device="cuda")


def in_pages(q, k, v, lengths):
    """The same inputs, with the cache in pages that lie in a random order."""
    order = torch.randperm(k.shape[0] * k.shape[2] // 16, device="cuda")
    k, v = (x.unflatten(2, (-1, 16)).transpose(1, 2).flatten(0, 1)[order] for x in (k, v))
    table = order.argsort().int().view(len(lengths), -1)
    return q, k.contiguous(), v.contiguous(), lengths, table


def expected_of(q, k, v, lengths):
    """Computed in doubles, one sequence at a time. problem.cuh explains the tolerance."""
    out, size = torch.empty(q.shape, device="cuda"), q.shape[-1]
    for sequence, length in enumerate(lengths.tolist()):
        keys, values = (x[sequence, :, :length].double() for x in (k, v))
        scores = q[sequence].double().view(len(keys), -1, size) @ keys.mT / math.sqrt(size)
        out[sequence] = (scores.softmax(-1) @ values).view(-1, 1, size)
    error = torch.finfo(q.dtype).eps / 2 + 2**-11
    return [(out, error, error)]


def types_of(bench):
    return [torch.float16, torch.bfloat16] if bench.capability >= 80 else [torch.float16]


def check_results(bench, attend):
    lengths = [333, 0, 1, 17, 1200]
    for dtype in types_of(bench):
        for shape in [(16, 2, 128), (9, 3, 64)]:
            inputs = random_inputs(lengths, *shape, dtype, hard=True)
            bench.check(f"{shape}, {dtype}", attend(*inputs), expected_of(*inputs))
            bench.check(f"paged {shape}, {dtype}", attend(*in_pages(*inputs)), expected_of(*inputs))
    empty = random_inputs([])
    bench.check("no sequences", attend(*empty), expected_of(*empty))

    def doubled(q, *others):  # PyTorch's own operation feeds the operator.
        return attend(2 * q, *others)

    compiled = torch.compile(doubled, fullgraph=True, dynamic=True)
    q, *others = inputs = random_inputs(lengths)
    bench.check("compiled", compiled(*inputs), expected_of(2 * q, *others))
    bench.check_stream(partial(attend, *inputs), expected_of(*inputs))
    torch.library.opcheck(attend.default, in_pages(*random_inputs([32, 32])))
    bench.passed("opcheck")


def check_errors(bench, attend):
    q, k, v, lengths = inputs = random_inputs([32, 32], 4, 2, 64)
    _, *paged, table = in_pages(*inputs)
    shifted = q.new_empty(1 + q.numel())[1:].view(q.shape)
    for words, *arguments in [
        ("q must be float16 or bfloat16", q.float(), k, v, lengths),
        ("k must have the type", q, k.bfloat16(), v, lengths),
        ("lengths must have the type", q, k, v, lengths.long()),
        ("lengths must be on a GPU", q, k, v, lengths.cpu()),
        ("q must be 4-dimensional", q[:, :, 0], k, v, lengths),
        ("q must have one token", q.view(2, 2, 2, 64), k, v, lengths),
        ("k must be contiguous", q, k[:, :, :16], v[:, :, :16], lengths),
        ("v must have the shape of k", q, k, v[:1], lengths),
        ("a divisor of its heads", q[:, :3].contiguous(), k, v, lengths),
        ("lengths and k must have the batch size", q, k, v, lengths[:1]),
        ("page_table must have the batch size", q, *paged, table[:1]),
        ("a page must have 16 keys", *inputs, table),
        ("1 to 8 query heads", *random_inputs([8], 9, 1)),
        ("a head size of 64 or 128", *random_inputs([8], size=96)),
        ("aligned to 16 bytes", shifted, k, v, lengths),
    ]:
        bench.check_refusal(words, words, partial(attend, *arguments))
    out = attend(q, k, torch.nn.Parameter(v), lengths)
    bench.check("a parameter", out.detach(), expected_of(*inputs))
    bench.check_refusal("backward", "not implemented", out.sum().backward)


@contextlib.contextmanager
def rival_for(bench, inputs):
    """Inside it, PyTorch uses cuDNN, or its own choice if cuDNN does not accept these inputs."""
    from torch.nn.attention import SDPBackend, sdpa_kernel

    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        if not (said := bench.refusal_of(partial(in_pytorch, *inputs[:3]))):
            yield "cudnn", "cuDNN"
            return
    bench.leave_out("cudnn", f"a GPU and inputs that cuDNN accepts ({said})")
    yield "default", "PyTorch's choice"


def forms_for(attend, rival, inputs):
    return [
        ("lesson", "the lesson's step 5", partial(attend, *inputs), "step", 5),
        (*rival, partial(in_pytorch, *inputs[:3]), "library"),
    ]


def main(bench):
    attend = load_operator(bench.build.folder, bench.build.nvcc_flags)
    check_results(bench, attend)
    check_errors(bench, attend)

    keys = bench.options.size
    inputs = random_inputs(16 * [keys])
    title = f"From PyTorch: 16 sequences of {keys:,} keys, 32 heads of 128, 8 KV heads"
    with rival_for(bench, inputs) as rival:
        forms = forms_for(attend, rival, inputs)
        bench.time_in_turn(title, forms, expected_of(*inputs), size=2 * inputs[1].nbytes)


def sweep(bench):
    attend = load_operator(bench.build.folder, bench.build.nvcc_flags)
    shapes = [(1, 512), (1, 2048), (1, 32_768), (4, 8191), (8, 1024), (16, 4096), (37, 3001)]
    shapes = [(batch, keys, "", {}) for batch, keys in [*shapes, (64, 1024), (256, 256)]]
    shapes += [
        (4, 4096, ", 32 KV heads", {"kv_heads": 32}),
        (2, 16_384, ", 28 heads, 4 KV heads", {"heads": 28, "kv_heads": 4}),
        (16, 4096, ", head size 64", {"size": 64}),
    ]
    if torch.bfloat16 in types_of(bench):
        shapes.append((32, 2048, ", BF16", {"dtype": torch.bfloat16}))
    tiny = random_inputs([256], 8, 2)
    with rival_for(bench, tiny) as rival:
        for batch, keys, remark, options in shapes:
            name = f"{batch} × {keys:,} keys{remark}"
            inputs = random_inputs(batch * [keys], **options)
            if said := bench.refusal_of(partial(in_pytorch, *inputs[:3])):
                bench.leave_out(name, f"a shape that {rival[1]} accepts ({said})")
            else:
                bench.time_shape(name, forms_for(attend, rival, inputs), expected_of(*inputs))
        bench.time_calls(forms_for(attend, rival, tiny), expected_of(*tiny))


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(HERE.parents[3] / "tools"))
    from catalogue.pytorch.script import Size, run

    sys.exit(run(__file__, __doc__, Size("Keys in each sequence", 4001, 4096), main, sweep))
