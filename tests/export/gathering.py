"""Puts exported lessons, and the files that call them, into one source, so that what they share is
parsed only once. The test export.one_program builds it, and .ci/lint.py gives it to clang-tidy."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tools"))
from catalogue.authoring import export_lesson, source_scan  # noqa: E402
from catalogue.files import write_new_folder  # noqa: E402
from catalogue.metadata import collection  # noqa: E402
from catalogue.metadata.platforms import this_machine  # noqa: E402
from catalogue.metadata.recipe import make_recipe  # noqa: E402


def gather(names, folder):
    """Returns the source, and the command that `export` gives for each lesson."""
    lines, commands = ['#include "application.cuh"'], {}
    for number, entry in enumerate(collection.read_all(ROOT)):
        if entry.name not in names:
            continue
        recipe, place = make_recipe(entry, this_machine()), folder / entry.name
        files, commands[entry.name] = export_lesson.contents(entry, recipe, ROOT)
        del files[Path("main.cu")]
        write_new_folder(place, files)
        lines += [f'#include "{lesson}"' for lesson in sorted(place.glob("*.cuh"))]
        calls = ROOT / "tests/samples" / entry.name / "calls.cu"
        for caller in filter(Path.exists, (entry.folder / export_lesson.EXAMPLE, calls)):
            # As a link, it finds its lesson beside it. Its headers must stay out of the namespace.
            (place / caller.name).symlink_to(caller)
            headers = source_scan.includes(caller)
            lines += [f"#include <{name}>" for name in headers if not (place / name).exists()]
            lines += [f"namespace caller{number} {{", f'#include "{place / caller.name}"', "}"]
    source = folder / "all.cu"
    source.write_text("\n".join([*lines, "void makeCalls() {}", "int main() {}", ""]), "utf-8")
    return source, commands
