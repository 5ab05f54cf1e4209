"""A binary that needs the driver's library cannot even start, and so cannot waive, without it."""

import subprocess
import unittest

from programs import for_each_program


class Libraries(unittest.TestCase):
    @for_each_program
    def test_the_driver_is_not_linked(self, program):
        libraries = subprocess.check_output(["ldd", program.path], text=True)
        self.assertIn("libc.so", libraries)
        self.assertNotRegex(libraries, r"libcuda\.so|/stubs/|not found")
