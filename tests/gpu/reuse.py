"""A probe that runs the sample's main once for each request; see probe/reuse.cpp."""

import subprocess
import threading


class ReusedProbe:
    def __init__(self, program, environment, timeout):
        self.program, self.environment, self.timeout = program, environment, timeout
        self.process, self.settings = None, {}

    def run(self, arguments, settings):
        """Returns the exit code and the output. A run may also end the process."""
        process = self.process = self.process or subprocess.Popen(
            [self.program],
            env={**self.environment, "PROBE_REUSE": "yes"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.settings = dict.fromkeys(self.settings, "") | settings
        words = [*(f"{name}={value}" for name, value in self.settings.items()), *arguments]
        print(*words, sep="\t", file=process.stdin, flush=True)
        watchdog = threading.Timer(self.timeout, process.kill)
        watchdog.start()
        try:
            output = ""
            for line in process.stdout:
                if line.startswith("main returned "):
                    return int(line.split()[-1]), output
                output += line
            return self.close(), output
        finally:
            watchdog.cancel()

    def close(self):
        process, self.process = self.process, None
        if not process:
            return 0
        process.communicate(timeout=self.timeout)
        return process.returncode
