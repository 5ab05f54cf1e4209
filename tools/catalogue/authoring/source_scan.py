"""Reads C++ just far enough to see which files a sample uses and which CUDA calls they make."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..metadata.recipe import Recipe

_COMMENT_OR_LITERAL = re.compile(
    r"""
      (?P<comment> //(?:\\\n|[^\n])* | /\*.*?\*/ )
    | R"(?P<fence>[^(\s"]*)\( .*? \)(?P=fence)"
    | "(?:\\.|[^"\\\n])*"
    | \b\d[\w']*                  # A number, whose digit separators open no character literal.
    | '(?:\\.|[^'\\\n])*'
    """,
    re.VERBOSE | re.DOTALL,
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"]', re.MULTILINE)
_CALL = re.compile(
    r"\b(cu(?:da|blas|blasLt|fft|rand|solver|sparse)?[A-Z]\w*)"
    r"\s*(?:<(?:[^<>();]|<[^<>();]*>)*>\s*)?\("
)
# Types can stand before a parenthesis too, in a cast or a constructor. Their names end in a noun,
# as in cudaLaunchAttribute. A call that ends in one has a verb before it: cudaFuncSetAttribute.
_TYPE = re.compile(
    r"""
      \w+_(t|st|enum)
    | (?!\w*(Get|Set|Reset|Create|Destroy|Copy|With|Exchange|Load|Add|Import|Export|Open|Close|Peek)
            [A-Z])
      cu(da|fft)\w*
      ( Attr | Attributes? | Config | Data | Desc | Domain(Map)? | Error | Extent | Field | Flags
      | Format | Handle | ID | Info | Kind | Limit | Location | Mode | Op | Operand | Options?
      | Order(ing)? | Params(V2)? | Parms | Policy | Pos | Props? | Propert(y|ies) | Real
      | Requirements | Result | Scope | Status | Target | Type | Value | Window )
    | cu(Float|Double|fft|fftDouble)?Complex
    | cuda(FuncCache|MemoryAdvise|Offset3D|PitchedPtr|SharedCarveout|MemPoolPtrExportData)
    """,
    re.VERBOSE,
)


def read(file: Path) -> str:
    """With no byte-order mark and with plain line ends. Bytes that are not UTF-8 are kept."""
    return file.read_text(encoding="utf-8-sig", errors="surrogateescape")


def blank_out(text: str, keep_literals: bool = False, keep_lines: bool = True) -> str:
    """The text with spaces in place of its comments and literals, so that no code moves."""

    def blank(match: re.Match[str]) -> str:
        if keep_literals and not match["comment"]:
            return match[0]
        return re.sub(".", " ", match[0]) if keep_lines else " " * len(match[0])

    return _COMMENT_OR_LITERAL.sub(blank, text)


def calls(file: Path) -> set[str]:
    return {name for name in _CALL.findall(blank_out(read(file))) if not _TYPE.fullmatch(name)}


def includes_of(text: str) -> list[str]:
    return _INCLUDE.findall(blank_out(text, keep_literals=True))


def includes(file: Path) -> list[str]:
    return includes_of(read(file))


def find_include(name: str, file: Path, recipe: Recipe, common: Path) -> Path | None:
    """The file that an #include in `file` means, unless it is the toolkit's or the system's."""
    places = (folder / name for folder in (file.parent, *recipe.include_dirs, common))
    return next((Path(os.path.abspath(path)) for path in places if path.is_file()), None)


def files_used(recipe: Recipe, common: Path) -> list[Path]:
    """The sources, all that they include, and the .cpp that goes with each header in Common."""
    used = list(dict.fromkeys(recipe.sources + recipe.other_files))
    for file in used:  # The list grows as it is read.
        needed = [file.with_suffix(".cpp")] if file.parent == common else []
        needed += filter(None, (find_include(n, file, recipe, common) for n in includes(file)))
        used += [path for path in dict.fromkeys(needed) if path.is_file() and path not in used]
    return used
