"""The sample under each of compute-sanitizer's tools."""

from running import (
    ONE_QUEUE,
    PROGRAM,
    TESTING,
    Cases,
    device,
    execute,
    needs_a_problem,
    quick,
    sanitizer,
)

setUpModule = device

TOOLS = {"memcheck": ["--leak-check=full"], "racecheck": [], "synccheck": [], "initcheck": []}


@needs_a_problem
class Sanitizers(Cases):
    def test_each_tool_is_clean(self):
        def check(tool):
            command = [sanitizer(), f"--tool={tool}", *TOOLS[tool], "--error-exitcode=99"]
            command += ["--target-processes=all", "--print-limit=3"]
            done = execute([*command, PROGRAM, *quick(*TESTING.sanitize[tool])], ONE_QUEUE)
            assert "\nPASSED" in done.output, done.output
            if tool == "memcheck" and TESTING.false_leak and done.code != 0:
                leak = f"LEAK SUMMARY: {TESTING.false_leak} bytes leaked in 1 allocations"
                assert leak in done.output, done.output
                assert done.output.endswith("ERROR SUMMARY: 1 error\n"), done.output
            else:
                assert done.code == 0 and "SUMMARY: 0 " in done.output.splitlines()[-1], done.output

        self.check_each(check, [(tool,) for tool in TOOLS])
