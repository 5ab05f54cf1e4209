"""Results of version 0.3 and older get their facts from the labels and notes that they have."""

from reporting import ReportTest, in_old_style, measurement, result

# isort: split
from catalogue.results.reader import read_result

SM90 = "a build for sm_90 or newer"
NOTES = {  # The forms that each left out, and what they need.
    "Left out: registered, because this device does not support it.": ("registered", ""),
    "Left out here: atomics. One running total in float loses digits.": ("atomics", ""),
    "Left out: block. One holds 32,768 floats.": ("block", ""),
    f"Left out: tuned. It needs {SM90}.": ("tuned", SM90),
    f"Left out: wgmma, ring and tuned. They need {SM90}.": ("wgmma ring tuned", SM90),
    "Left out: tuned. This GPU has no clusters: they need sm_90.": ("tuned", "sm_90"),
    "Left out: while and all after it. They need CUDA 12.4.": (
        "while unrolled batch_overlap tuned",
        "CUDA 12.4",
    ),
    "cusparse is left out, because this toolkit has no cusparse.h.": ("cusparse", ""),
    "green is left out: it needs a build with CUDA 12.5.": ("green", "a build with CUDA 12.5"),
    "map and map_ahead are left out: this device cannot map.": ("map map_ahead", ""),
    "No concurrent managed access, so nothing is prefetched.": (
        "prefetched migration",
        "concurrent managed access",
    ),
    "The host's time is left out.": ("", ""),
}


class Migration(ReportTest):
    def read(self, content):
        self.add(content)
        return read_result(self.results / f"{content['sample']}.json")

    def test_roles_and_the_use_of_the_gpu(self):
        for program, name, label, role, uses_gpu in (
            ("scan", "cub", "library: CUB", "library", True),
            ("scan", "copy", "limit: copy (read and written)", "limit", True),
            ("scan", "scan", "the library: host launches", "alternative", True),
            ("pool", "host", "every CPU core, no GPU", "alternative", False),
            ("pool", "gather", "CPU packs the rows, then one copy", "alternative", False),
            ("ring_cublas", "cublas_small", "cuBLAS: one dot", "library", True),
            ("ring_cublas", "cublasless", "a full ring", "alternative", True),
        ):
            with self.subTest(label):
                old = in_old_style(result(program, measurements=[measurement(name, label=label)]))
                [run] = self.read(old).sections["Add"]
                self.assertEqual((run.role, run.step, run.uses_gpu), (role, None, uses_gpu))

    def test_forms_that_were_left_out(self):
        for note, (names, needs) in NOTES.items():
            with self.subTest(note):
                read = self.read(in_old_style(result(notes=[note])))
                self.assertEqual(read.left_out, dict.fromkeys(names.split(), needs))
                self.assertEqual((read.notes, read.own_options), ([note], None))

    def test_the_words_of_a_result_that_has_the_fields_mean_nothing(self):
        new = result(measurements=[measurement(label="limit: no GPU")], notes=list(NOTES))
        read = self.read(new)
        [run] = read.sections["Add"]
        self.assertEqual((run.role, run.uses_gpu, read.left_out), ("alternative", True, {}))
