"""Runs one sample and its probe, and holds each run to what every run must keep to."""

import functools
import json
import os
import pickle
import re
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import slots
from older import read_sample
from reuse import ReusedProbe

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CUDA_SAMPLES_BUILD"])
FOLDER = Path(os.environ["CUDA_SAMPLE_FOLDER"]).resolve()
PROGRAM = Path(os.environ["CUDA_SAMPLE_PROGRAM"])
ENTRY, TESTING = read_sample(FOLDER)
PASSED, FAILED, WAIVED = 0, 1, 2
TIMEOUT = 200
SLOTS = BUILD / "tests" / "slots"
QUICK_RUN = BUILD / "tests" / "quick" / ENTRY.name
DRIVER_CALLS = [call for call in ENTRY.calls if call[2].isupper()]

# The driver makes one context at a time, whoever asks, and that bounds the whole suite. With one
# work queue in place of eight, an H100 makes 15 a second in place of 6. No streams then overlap.
ONE_QUEUE = {"CUDA_DEVICE_MAX_CONNECTIONS": "1"}
ALL_QUEUES = {"CUDA_DEVICE_MAX_CONNECTIONS": "8"}
HAS_SEVERAL_STREAMS = any(re.match("cudaStream(Create|Wait)|cudaGraph", c) for c in ENTRY.calls)
ENVIRONMENT = {
    **os.environ,
    "CUDA_SAMPLES_STRICT": "",
    "OMP_WAIT_POLICY": "passive",  # Other tests keep the cores busy, so no thread should spin.
    **({} if HAS_SEVERAL_STREAMS else ONE_QUEUE),
}

# A shell script's background job ignores SIGINT, and the samples that it starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def program(variant=None):
    if (variant or "").startswith(("ptx", "sass")) and "CUDA_SAMPLES_TEST_NO_OLDER" in os.environ:
        raise unittest.SkipTest("CUDA_SAMPLES_TEST_NO_OLDER is set")
    return BUILD / "tests" / "bin" / f"{ENTRY.name}_{variant}" if variant else PROGRAM


def sanitizer():
    folders = [str(Path(os.environ["CUDACXX"]).parent), os.environ["PATH"]]
    found = shutil.which("compute-sanitizer", path=os.pathsep.join(folders))
    assert found, "compute-sanitizer is not beside nvcc or on PATH"
    return found


@functools.cache
def help_text():
    return " ".join(subprocess.check_output([PROGRAM, "--help"], text=True).split())


def one_repeat():
    return ["--repeats=1"] if "--repeats=" in help_text() else []


def quick(*more):
    return [*TESTING.quick, *one_repeat(), *more]


def needs_a_problem(test):
    """Skips it for a sample that declares, by <checked>0</checked>, that it computes nothing."""
    computes = any(checked.elements for checked in TESTING.checked)
    return unittest.skipUnless(computes, "the sample computes nothing")(test)


@dataclass
class Call:
    """A line of a probe's log."""

    role: str
    name: str
    stack: list
    arguments: list

    @classmethod
    def parse(cls, line):
        site, arguments = line.split(" =")
        role, name, *stack = site.split()
        return cls(role, name, list(map(int, stack)), list(map(int, arguments.split())))


@dataclass
class Run:
    code: int
    output: str
    calls: list = None
    victim: int = None  # The process that got a fault meant for one alone.

    @functools.cached_property
    def result(self):
        return json.loads(self.output)

    @property
    def reason(self):
        return self.result["reason"]

    @property
    def measured(self):
        return [measurement["name"] for measurement in self.result["measurements"]]

    @property
    def left_out(self):
        return {form["name"]: form["needs"] for form in self.result["left_out"]}

    def expect(self, code, *words):
        assert self.code == code, f"exit code {self.code}, not {code}:\n{self.output[:1500]}"
        assert self.result["status"] == ("passed", "failed", "waived")[code], self.output
        for word in words:
            assert word in self.reason, f"'{word}' is not in: {self.reason}"
        return self


def processes_in_session(session):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, its_session = status.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(its_session) == session and state != "Z":
            found.append(int(status.parent.name))
    return found


def end_session(session, patience):
    """Kills and returns the processes of a run that are still there after that many seconds."""
    deadline = time.monotonic() + patience
    while (left := processes_in_session(session)) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process in left:
        os.kill(process, signal.SIGKILL)
    return left


def compiler_slot():
    return slots.one_of(os.cpu_count(), SLOTS / "cores")


@contextmanager
def room_on_gpu(size):
    """A "plain" run takes about 1 GiB, and those together leave most of the GPU for one "large"."""
    with ExitStack() as held:
        if size and os.environ["CUDA_SAMPLE_LABEL"] != "no_gpu":
            if "cudaMallocManaged" in ENTRY.calls:  # A plain run takes 96 MiB of the 1 GiB allowed.
                held.enter_context(slots.one_of(8, SLOTS / "managed"))
            total = min(16, device()["memory_bytes"] // (3 * 2**30))
            held.enter_context(slots.one_of(total, SLOTS / "plain"))
            if size == "large":
                held.enter_context(slots.one_of(1, SLOTS / "large"))
        yield


def execute(command, environment=None, meanwhile=None, room="plain", **options):
    """Fails if the command hangs, or if any process that it started outlives it."""
    with room_on_gpu(room), tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            command,
            env={**ENVIRONMENT, **(environment or {})},
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **options,
        )
        try:
            if meanwhile:
                meanwhile(process)
            code = process.wait(TIMEOUT)
        except subprocess.TimeoutExpired:
            end_session(process.pid, 0)
            process.wait()
            raise
        left = end_session(process.pid, 20)
        assert not left, f"{command} left processes behind: {left}"
        output.seek(0)
        return Run(code, output.read())


def run(arguments, variant=None, **options):
    if Cases.reused:
        assert not variant and not options, "that needs a process of its own"
        return probe(arguments)
    return execute([program(variant), "--json", *arguments], **options)


def probe(
    arguments=None, once=False, log=False, text=False, environment=None, room="plain", **settings
):
    """`settings` are the PROBE_ variables of probe/*.h, in lower case."""
    with tempfile.TemporaryDirectory() as folder:
        victim, calls = Path(folder, "victim"), Path(folder, "calls")
        settings.update(once=victim if once else "", log=calls if log else "")
        variables = {f"PROBE_{name.upper()}": str(value) for name, value in settings.items()}
        arguments = [*([] if text else ["--json"]), *(quick() if arguments is None else arguments)]
        if Cases.reused:
            done = Run(*Cases.reused.run(arguments, variables))
        else:
            if re.match("error|signal", settings.get("fault", "")) or "spoil" in settings:
                variables.update(ONE_QUEUE)
            done = execute(
                [program("probe"), *arguments], variables | (environment or {}), room=room
            )
        if victim.exists():
            done.victim = int(victim.read_text())
        if log:
            done.calls = [Call.parse(line) for line in calls.read_text().splitlines()]
    return done


@functools.cache
def clean_run(name=ENTRY.name):
    """What suites/gpu_quick.py stored."""
    return pickle.loads(QUICK_RUN.with_name(name).read_bytes())


@functools.cache
def device():
    """The GPU, as the JSON describes it. A module that needs one calls this in setUpModule."""
    done = clean_run()
    if done.code == WAIVED:
        raise unittest.SkipTest("the sample is waived: " + re.sub("['\"]", "", done.reason))
    assert done.result["device"], done.reason
    return done.result["device"]


def version(field):
    return tuple(map(int, device()[field].split(".")))


class Cases(unittest.TestCase):
    reused = None

    def check_in_one_process(self, check, cases):
        """Like check_each, but the runs share a context. Not for a test that needs new memory."""
        if "helper_multiprocess.h" in (FOLDER / "info.xml").read_text("utf-8"):
            return self.check_each(check, cases)  # Its workers would wait for requests too.
        with room_on_gpu("plain"):
            Cases.reused = ReusedProbe(program("probe"), ENVIRONMENT, TIMEOUT)
            try:
                self.check_each(check, cases, at_once=1)
            finally:
                reused, Cases.reused = Cases.reused, None
                self.assertEqual(reused.close(), 0)

    def check_each(self, check, cases, at_once=8):
        """Calls check(*case) for every case, several at a time, each as a subtest."""
        cases = list(cases)
        self.assertTrue(cases)
        with ThreadPoolExecutor(at_once) as pool:
            futures = [pool.submit(check, *case) for case in cases]
        for case, future in zip(cases, futures):
            with self.subTest(case):
                future.result()
        print(f"{len(cases)} cases ... ", end="", flush=True)
