"""Each way of changing the arguments does what it says, and the file for Graphviz."""

import re
import tempfile
from pathlib import Path

from running import FAILED, PASSED, Cases, device, probe, quick, run
from verdicts import expect_wrong_answer

setUpModule = device


class Arguments(Cases):
    def test_a_call_that_leaves_them_stale_fails_before_any_timing(self):
        def check(form, call):
            done = probe(quick(f"--form={form}"), fault="skip", site=f"parent {call}")
            self.assertEqual(expect_wrong_answer(done).check, form)

        self.check_each(
            check,
            [("update", "cudaGraphExecUpdate"), ("set_nodes", "cudaGraphExecKernelNodeSetParams")],
        )

    def test_only_one_form_instantiates_in_every_run(self):
        """If CUDA refused every update, the results would still be right."""

        def instantiations(form, repeats):
            arguments = ["--size=5003", f"--form={form}", f"--repeats={repeats}"]
            calls = probe(arguments, log=True).expect(PASSED).calls
            return sum(call.name == "cudaGraphInstantiate" for call in calls)

        def check(form, grows):
            self.assertEqual(instantiations(form, 9) > instantiations(form, 1), grows)

        self.check_in_one_process(check, [("instantiate", True), ("update", False)])

    def test_the_shortest_and_the_longest_chain(self):
        def check(kernels):
            run(["--size=5003", f"--kernels={kernels}", "--repeats=1"]).expect(PASSED)

        self.check_in_one_process(check, [(1,), (1000,)])


class Graphviz(Cases):
    def test_the_file_has_one_fork_and_one_join(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "a graph.dot")
            run(quick(f"--dot={file}")).expect(PASSED)
            edges = re.findall(r'"(\w+)"\s*->\s*"(\w+)"', file.read_text())
        starts, ends = map(set, zip(*edges))
        self.assertEqual((len(edges), len(starts), len(ends)), (18, 17, 17))

    def test_a_device_can_take_it(self):
        run(quick("--dot=/dev/null")).expect(PASSED)

    def test_a_file_that_cannot_be_written(self):
        run(quick("--dot=/dev/full")).expect(FAILED, "/dev/full", "No space left")
        with tempfile.TemporaryDirectory() as folder:
            nowhere = f"{folder}/missing/graph.dot"
            run(quick(f"--dot={nowhere}")).expect(FAILED, nowhere)
