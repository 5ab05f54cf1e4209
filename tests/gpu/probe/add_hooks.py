"""add_hooks.py FOLDER SOURCE...: copies a sample's sources, with calls to hooks.h put in.

Each hook names the ends of an output itself. If it took them from the sample's comparison, a
comparison that stopped short would go unnoticed.
"""

import sys
from pathlib import Path

# By file: a piece of the source, where @ marks the place, and the text that goes there.
HOOKS = {
    "simpleZeroCopy/workloads.cpp": {
        "@return compareHost(host.sum": "spoil(host.sum, host.sum + host.count);",
        "@return compareDevice(gathered": "spoil(gathered.get(), gathered + count);",
        "@return compareDevice(total": "spoil(total.get(), total + count);",
    },
    "simpleZeroCopy/copying.cpp": {
        "@return compare(device.a": "spoil(device.a, device.b + host.count);",
    },
    "simpleAWBarrier/problem.cu": {
        "@return compare(vectors.a": "spoil(vectors.a, vectors.b + vectors.count);",
        "@return compareDevice(vectors.b": "spoil(vectors.b, vectors.b + vectors.count);",
    },
    "UnifiedMemoryStreams/UnifiedMemoryStreams.cu": {
        "void multiplyOnHost(const Task& task) {@": "touch(task.memory);",
    },
    "UnifiedMemoryStreams/tasks.cpp": {
        "@poisonHost(task.vector(1)": "touch(task.memory);",
        "@all.append(": "touch(task.memory);",
        "Comparison all;@": "const Task& last = tasks.back(); "
        "spoil(tasks[0].vector(last.products), last.vector(last.products) + last.order);",
    },
    "UnifiedMemoryStreams/alternatives.cpp": {
        "@return compareDevice(memory": "spoil(memory, memory + count);",
    },
    "graphMemoryNodes/pipeline.cpp": {
        "@return compareHost(whole.squares": "spoil(whole.squares, whole.negatives + whole.count);",
    },
    "graphMemoryNodes/chain.cu": {
        "@return compareDevice(output": "spoil(output.get(), output + count);",
    },
    "graphMemoryNodes/survivors.cu": {
        "@takeValues<<<": "if (enterForm(name))",
        "@report.check(": "spoil(producer.result, producer.result + producer.count);",
    },
    "streamOrderedAllocationIPC/frames.cu": {
        'getLastCudaError("writeFrame");@': "float* frame = buffer + i * frames.stride(); "
        "spoil(batch.first + i == 0 ? frame : nullptr, "
        "batch.first + i + 1 == frames.total ? frame + frames.length : nullptr);",
    },
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for source in map(Path, sys.argv[2:]):
    text = source.read_text(encoding="utf-8")
    for place, hook in HOOKS.get(f"{source.parent.name}/{source.name}", {}).items():
        before, after = place.split("@")
        if text.count(before + after) != 1:
            sys.exit(f"{source} must hold '{before}{after}' once. Update {__file__} to match it.")
        text = text.replace(before + after, f"{before} {hook} {after}")
    prologue = '#include "hooks.h"\nusing namespace probe;\n#line 1\n'  # Lines keep their numbers.
    (folder / source.name).write_text(prologue + text, encoding="utf-8")
