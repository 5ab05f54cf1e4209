"""Reading an info.xml, and turning it into a recipe."""

import codecs
import unittest

from scratch import REPOSITORY, ScratchTest, entry_xml

# isort: split
from catalogue.errors import CatalogueError
from catalogue.metadata.entry import read_entry
from catalogue.metadata.platforms import Platform, machine_platform
from catalogue.metadata.recipe import make_recipe
from catalogue.metadata.show import describe

LINUX = Platform("linux", "x86_64")
PUBLISHED = REPOSITORY.parent / "shared"
BODY = """<title>Größe “x”</title>
<cflags><flag>-ftz=true</flag></cflags>
<sm-arch>sm80</sm-arch>
<sm-arch>sm90</sm-arch>"""


class Reading(ScratchTest):
    def read(self, data: bytes):
        file = self.scratch / "info.xml"
        file.write_bytes(data)
        return read_entry(file)

    def test_the_way_a_file_is_saved_changes_nothing(self):
        text = entry_xml("tiny", BODY)
        expected = describe(self.read(text.encode()))
        self.assertEqual((expected["title"], expected["architectures"]), ("Größe “x”", [80, 90]))
        for name, data in {
            "CRLF": text.replace("\n", "\r\n").encode(),
            "mark": text.encode("utf-8-sig"),
            "UTF-16, declared": text.replace("UTF-8", "UTF-16").encode("utf-16"),
            "UTF-16, still declared as UTF-8": text.encode("utf-16"),
            "big-endian": codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
            "UTF-8, still declared as UTF-16": text.replace("UTF-8", "UTF-16").encode(),
            "comments": text.replace("sm80", "sm<!-- <sm-arch>sm75</sm-arch> -->80").encode(),
            "spacing": text.replace("sm80", "\n\t sm80 ").replace("tiny", " tiny\n").encode(),
            "one line": text.replace("\n", "").encode(),
            "underscore": text.replace("sm90", "sm_90").encode(),
            "version": text.replace("sm90", "9.0").encode(),
        }.items():
            with self.subTest(name):
                self.assertEqual(describe(self.read(data)), expected)

    def test_errors_give_the_file_and_line(self):
        for body, message in {
            "<title>a</titel>": "mismatched tag",
            "<title>a & b</title>": "not well-formed",
            "<title>&nbsp;</title>": "entity 'nbsp'",
            "<sm-arc>sm90</sm-arc>": "did you mean 'sm-arch'",
            "<SM_ARCH>sm90</SM_ARCH>": "did you mean 'sm-arch'",
            "<link><library>m</library></link>": "<link>: unknown element",
            "<libraries><lib>m</lib></libraries>": "<lib> 'm': unknown element in <libraries>",
            "<library>m</library>": "unknown element in <entry>",
            "<libraries>m</libraries>": "belongs inside <library>",
            "<libraries><library so='linux'>m</library></libraries>": "attribute 'so'",
            "<sm-arch>sm9O</sm-arch>": "'sm9O': expected an architecture",
            "<sm-arch/>": "expected an architecture",
            "<type>dll</type>": "expected exe",
            "<devicecompilation>seperate</devicecompilation>": "expected whole or separate",
            "<supported_envs><env><platform>linx</platform></env></supported_envs>": "'linx'",
            "<name>again</name>": "already given on line 4",
        }.items():
            with self.subTest(body), self.assertRaisesRegex(CatalogueError, f"xml:5: .*{message}"):
                self.read(entry_xml("tiny", body).encode())

    def test_files_that_are_no_entry(self):
        for data, message in {
            b"": "no element found",
            b"<html/>": "must be <entry>",
            b"<entry/>": "<name> is missing",
            b"<entry><name>a b</name></entry>": "a name is",
            b"<entry><name>all</name></entry>": "keeps this name",
            b"<entry><name>\xe9</name></entry>": "UTF-8 or UTF-16",
            b"<!DOCTYPE entry [<!ENTITY a 'b'>]><entry>&a;</entry>": "entity 'a'",
            b"<entry>" + b" " * 256 * 1024 + b"</entry>": "limit of 256 KiB",
        }.items():
            with self.subTest(message), self.assertRaisesRegex(CatalogueError, f":1: .*{message}"):
                self.read(data)

    def test_the_dtd_is_not_loaded(self):
        dtd = self.scratch / "SamplesInfo.dtd"
        dtd.write_text("this would be a syntax error")
        text = entry_xml("tiny").replace(dtd.name, dtd.as_uri())
        self.assertEqual(self.read(text.encode()).name, "tiny")

    def test_an_unknown_element_that_builds_nothing_is_a_warning(self):
        entry = self.read(entry_xml("tiny", "<author>me</author><keyword>x</keyword>").encode())
        self.assertEqual(len(entry.warnings), 2)
        self.assertIn("info.xml:5: <author> 'me'", entry.warnings[0])

    def test_platforms_under_their_many_names(self):
        envs = "<env><platform>sbsa</platform></env><env><platform>windows7</platform></env>"
        entry = self.read(entry_xml("tiny", f"<supported_envs>{envs}</supported_envs>").encode())
        for system, processor, expected in (
            ("Linux", "aarch64", True),
            ("Windows", "AMD64", True),
            ("Linux", "x86_64", False),
        ):
            machine = machine_platform(system, processor)
            self.assertEqual(any(p.covers(machine) for p in entry.platforms), expected, machine)

    @unittest.skipUnless((PUBLISHED / "metadata-corpus").is_dir(), "no published entries here")
    def test_published_entries(self):
        files = [*PUBLISHED.glob("metadata-corpus/*.xml"), *PUBLISHED.glob("reference-*/*.xml")]
        self.assertGreater(len(files), 170)
        for file in files:
            with self.subTest(file.name):
                entry = read_entry(file)
                self.assertEqual((describe(entry)["name"], entry.warnings), (file.stem, []))


class Recipes(ScratchTest):
    def recipe(self, body: str):
        return make_recipe(read_entry(self.add_sample("tiny", body) / "info.xml"), LINUX)

    def test_sources(self):
        for name in ("a.cpp", "b.cu", "c.h", "old.cu", ".hidden.cu", "plain.c", "src/main.cpp"):
            self.write(f"Samples/0_Test/tiny/{name}", "")
        self.write("Samples/0_Test/tiny/example/main.cu", "")
        self.write("Samples/0_Test/shared.cpp", "")
        recipe = self.recipe(
            r"<primary_file>src\main.cpp</primary_file><sources><ignore>old.cu</ignore>"
            r"<extracompilation>..\..\..\Common\helper_version.cpp</extracompilation>"
            "<extracompilation>../shared.cpp</extracompilation></sources>"
        )
        self.assertEqual(
            [source.name for source in recipe.sources],
            ["main.cpp", "a.cpp", "b.cu", "tiny.cu", "shared.cpp"],
        )
        self.assertEqual([file.name for file in recipe.other_files], ["helper_version.cpp"])
        self.assertRegex("".join(recipe.warnings), "plain.c: not compiled")

    def test_flags(self):
        flags = ("--std=c++11", "-dc", "-DA=1 -D B", "-Xcompiler -DC", "--threads 1")
        recipe = self.recipe(f"<cflags>{''.join(f'<flag>{f}</flag>' for f in flags)}</cflags>")
        self.assertEqual((recipe.standard, recipe.separable), (17, True))
        self.assertEqual(recipe.definitions, ["A=1", "B"])
        self.assertEqual(recipe.nvcc_flags, ["-Xcompiler=-DC", "--threads", "1"])
        self.assertEqual(self.recipe("<cflags><flag>-std c++20</flag></cflags>").standard, 20)

    def test_libraries_follow_the_platform_and_the_dependencies(self):
        recipe = self.recipe(
            "<libraries><library os='Linux'>m</library><library os='macosx'>GLUT</library>"
            "</libraries><required_dependencies><dependency>CUBLAS</dependency>"
            "<dependency>openMP</dependency><dependency>UVM</dependency></required_dependencies>"
        )
        libraries = [(library.name, library.optional) for library in recipe.libraries]
        self.assertEqual((libraries, recipe.openmp), ([("m", False), ("cublas", True)], True))

    def test_a_dead_folder_is_a_warning(self):
        recipe = self.recipe("<includepaths><path>../../Common</path></includepaths>")
        self.assertRegex(recipe.warnings[0], "info.xml:5: <path> '../../Common': no such folder")

    def test_errors_give_the_element_and_value(self):
        dependency = "<required_dependencies><dependency>{}</dependency></required_dependencies>"
        for body, message in {
            "<primary_file>tinny.cu</primary_file>": "<primary_file> 'tinny.cu': there is no",
            "<primary_file>README.md</primary_file>": "expected a .cu or .cpp",
            "<sources><extracompilation>x.cpp</extracompilation></sources>": "'x.cpp': there is no",
            "<sources><extraheader>x.h</extraheader></sources>": "<extraheader> 'x.h'",
            "<cflags><flag>-DA=${B}</flag></cflags>": "cannot pass on",
            "<cflags><flag>-DA='b</flag></cflags>": "no closing quotation",
            "<cflags><flag>-DA=1,2</flag></cflags>": "at its comma",
            "<cflags><flag>-D</flag></cflags>": "needs a value",
            "<libraries><library>a b</library></libraries>": "one library",
            "<ptx>kernel</ptx>": "<ptx> 'kernel': not supported",
            dependency.format("OpenMPP"): "did you mean 'OpenMP'",
        }.items():
            with self.subTest(body), self.assertRaisesRegex(CatalogueError, f"xml:5: .*{message}"):
                self.recipe(body)
