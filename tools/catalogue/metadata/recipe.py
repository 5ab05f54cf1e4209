"""Turns an entry into what a compiler needs: sources that exist, paths, flags and libraries."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import CatalogueError
from .entry import Entry, path_text, single
from .flags import flag_mistake
from .mistakes import LIBRARY_DEPENDENCIES
from .platforms import Platform, restriction
from .schema import closest
from .xml_tree import Element

SOURCE_SUFFIXES = (".cu", ".cpp")

# Parts of the toolkit that are packaged apart, so that a sound installation may lack them.
_OPTIONAL_LIBRARY = re.compile(
    r"(cublas(Lt)?|cufftw?|curand|cusolver|cusparse|nvjpeg|nvrtc|nvJitLink"
    r"|npp(c|s|i(al|cc|dei|f|g|m|st|su|tc)))(_static)?"
)


@dataclass(frozen=True)
class Library:
    name: str
    origin: str  # Where it was asked for, as the start of a message.

    @property
    def optional(self) -> bool:
        return bool(_OPTIONAL_LIBRARY.fullmatch(self.name))


@dataclass
class Recipe:
    sources: list[Path] = field(default_factory=list)
    # Needed, but not compiled with the sources: headers, and helpers, which come with Common.
    other_files: list[Path] = field(default_factory=list)
    include_dirs: list[Path] = field(default_factory=list)
    library_dirs: list[Path] = field(default_factory=list)
    libraries: list[Library] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
    nvcc_flags: list[str] = field(default_factory=list)
    test_arguments: list[list[str]] = field(default_factory=list)
    standard: int = 17
    separable: bool = False
    openmp: bool = False
    warnings: list[str] = field(default_factory=list)


def _plain(element: Element) -> Element:
    """Refuses what CMake or Make would interpret on the way to a command, however it is quoted."""
    if not element.text:
        raise CatalogueError(f"{element}: the value is missing")
    if match := re.search(r"[;$`#\[\]]", element.text):
        raise CatalogueError(f"{element}: the build cannot pass on the character '{match[0]}'")
    return element


def _words(element: Element) -> list[str]:
    try:
        return shlex.split(_plain(element).raw_text)
    except ValueError as error:
        raise CatalogueError(f"{element}: {str(error).lower()}") from None


def _path(entry: Entry, text: str) -> Path:
    return Path(os.path.abspath(entry.folder / text))


def _existing_file(entry: Entry, element: Element, suffixes: tuple[str, ...] = ()) -> Path:
    path = _path(entry, path_text(_plain(element)))
    if not path.is_file():
        raise CatalogueError(f"{element}: there is no file {path}")
    if suffixes and path.suffix not in suffixes:
        raise CatalogueError(f"{element}: expected a {' or '.join(suffixes)} file")
    return path


def _add_sources(recipe: Recipe, entry: Entry) -> None:
    primary = single(entry.xml, "primary_file")
    sources = [_existing_file(entry, primary, SOURCE_SUFFIXES)] if primary else []
    for folder in (_path(entry, "."), *(source.parent for source in sources)):
        sources += sorted(p for p in folder.glob("[!.]*") if p.suffix in SOURCE_SUFFIXES)
    for element in entry.xml.find("sources/extracompilation"):
        source = _existing_file(entry, element, SOURCE_SUFFIXES)
        is_helper = source.parent == _path(entry, "../../../Common") and source.match(
            "helper_*.cpp"
        )
        (recipe.other_files if is_helper else sources).append(source)
    ignored = {_path(entry, path_text(e)): e for e in entry.xml.find("sources/ignore")}
    recipe.warnings += [f"{e}: no such file" for path, e in ignored.items() if not path.exists()]
    recipe.sources = [path for path in dict.fromkeys(sources) if path not in ignored]
    if primary and sources[0] in ignored:
        recipe.warnings.append(f"{ignored[sources[0]]}: this is the <primary_file>")
    if not recipe.sources:
        raise CatalogueError(f"{primary or entry.xml}: the sample has no .cu or .cpp file to build")
    recipe.warnings += [
        f"{path}: not compiled; a source file ends in .cu or .cpp"
        for path in sorted(_path(entry, ".").glob("[!.]*"))
        if path.suffix in (".c", ".cc", ".cxx", ".c++", ".C", ".CU", ".CPP") and path not in ignored
    ]
    recipe.other_files += [_existing_file(entry, e) for e in entry.xml.find("sources/extraheader")]


def _for_machine(entry: Entry, path: str, machine: Platform) -> list[Element]:
    return [element for element in entry.xml.find(path) if restriction(element).covers(machine)]


def _folders(recipe: Recipe, entry: Entry, elements: list[Element]) -> list[Path]:
    folders = []
    for element in elements:
        folder = _path(entry, path_text(element))
        if folder.is_dir():
            _plain(element)
            folders.append(folder)
        else:
            recipe.warnings.append(f"{element}: no such folder")
    return folders


def _definition(element: Element, text: str) -> str:
    if "," in text:
        raise CatalogueError(f"{element}: nvcc would split this definition at its comma")
    return text


def _add_flags(recipe: Recipe, entry: Entry) -> None:
    words = iter([(e, word) for e in entry.xml.find("cflags/flag") for word in _words(e)])
    previous = ""
    for element, word in words:
        # Join an option to its value, so that the value is not read as an option of its own.
        if re.fullmatch(r"-[DI]|--?std|-rdc|-X[a-z]+|--[a-z]+-options", word):
            value = next(words, (element, ""))[1]
            if not value:
                raise CatalogueError(f"{element}: {word} needs a value")
            word += value if word in ("-D", "-I") else f"={value}"
        if mistake := flag_mistake(word, previous):
            recipe.warnings.append(f"{element}: {mistake}")
        previous = word
        if match := re.fullmatch(r"--?std=c\+\+(03|11|14|17|20|23)", word):
            recipe.standard = max(recipe.standard, int(match[1]))
        elif word in ("-dc", "--device-c", "-rdc=true", "--relocatable-device-code=true"):
            recipe.separable = True
        elif word.startswith("-D"):
            recipe.definitions.append(_definition(element, word[2:]))
        elif word.startswith("-I"):
            recipe.include_dirs.append(_path(entry, word[2:]))
            # An absolute path may be right for another machine.
            if not (os.path.isabs(word[2:]) or recipe.include_dirs[-1].is_dir()):
                recipe.warnings.append(f"{element}: no such folder as '{word[2:]}'")
        else:
            recipe.nvcc_flags.append(word)
    for element in entry.xml.find("additional_preprocessor/preprocessor"):
        recipe.definitions.append(_definition(element, _plain(element).text))


def _add_libraries(recipe: Recipe, entry: Entry, machine: Platform) -> None:
    for element in _for_machine(entry, "libraries/library", machine):
        if not re.fullmatch(r"\w[\w.+-]*", element.text):
            raise CatalogueError(f"{element}: expected the name of one library, such as cublas")
        recipe.libraries.append(Library(element.text, str(element)))
        bare = re.sub(r"^lib|\.lib$", "", element.text.lower())
        if _OPTIONAL_LIBRARY.fullmatch(bare) and bare != element.text:
            recipe.warnings.append(f"{element}: did you mean '{bare}'?")
    # Most dependencies are device features, which the sample itself asks for when it runs.
    for element in entry.xml.find("required_dependencies/dependency"):
        name = element.text.lower()
        if name == "openmp":
            recipe.openmp = True
        elif name in LIBRARY_DEPENDENCIES:
            if not any(library.name.startswith(name) for library in recipe.libraries):
                recipe.libraries.append(Library(name, str(element)))
        elif meant := closest(name, ("OpenMP", *map(str.upper, LIBRARY_DEPENDENCIES)), 0.82):
            raise CatalogueError(f"{element}: unknown dependency; did you mean '{meant}'?")


def unsupported(entry: Entry) -> list[str]:
    """What the format can ask for and this build cannot do."""
    elements = entry.xml.find("ptx") + entry.xml.find("compilations")
    return [f"{element}: not supported; a sample builds one executable" for element in elements]


def make_recipe(entry: Entry, machine: Platform) -> Recipe:
    if problems := unsupported(entry):
        raise CatalogueError(problems[0])
    recipe = Recipe(separable=entry.separate_compilation, warnings=list(entry.warnings))
    _add_sources(recipe, entry)
    includes = _folders(recipe, entry, _for_machine(entry, "includepaths/path", machine))
    recipe.include_dirs = list(dict.fromkeys([_path(entry, "."), *includes]))
    recipe.library_dirs = _folders(recipe, entry, _for_machine(entry, "librarypaths/path", machine))
    _add_flags(recipe, entry)
    _add_libraries(recipe, entry, machine)
    recipe.test_arguments = [_words(element) for element in entry.xml.find("qatests/qatest")]
    return recipe
