"""The limits of the commands that read assemblies."""

import re
import struct
import zipfile

from edges import MIB, EdgeTest, large
from toolchain import run

HEADER = ".assembly extern mscorlib {} .assembly Subject {}"


class CommandsTest(EdgeTest):
    def test_types(self):
        for verb, kind, edge, refusal in [
            ("inspect", "Nested", 256, "nested in a circle, or more than 256 deep"),
            ("cls", "Nested", 256, "nested in a circle, or more than 256 deep"),
            ("cls", "Bases", 1999, "more than 2000 supertypes"),
            ("cls", "Parts", 20000, "more than 20000 parts"),
        ]:
            with self.subTest(kind, verb=verb):
                within, past = self.write_images(kind, edge, edge + 1)
                self.assert_accepted(verb, within)
                self.assert_refused([verb, past], refusal)

    def test_cls_follows_forwarders_as_far_as_the_loader(self):
        within, past = self.write_images("ForwardedBase", 63, 64)
        self.assertNotIn("can be judged", str(self.report("cls", within, status=1)))
        self.assertIn("can be judged", str(self.report("cls", past, status=1)))

    def test_deps_says_when_it_stops(self):
        within, past = self.write_images("BasesInCircle", 100, 101)
        self.assertNotIn("not tried", str(self.report("deps", within, status=1)))
        self.assertIn("not tried", str(self.report("deps", past, status=1)))

    def assert_verified_up_to(self, assembly, refusal):
        """Of the methods named Within and Past, only the second has a finding."""
        [finding] = self.report("verify", assembly, status=1)["findings"]
        self.assertRegex(finding["method"], "::Past$")
        self.assertIn(refusal, finding["message"])

    def assemble_methods(self, method, edge, others=""):
        methods = method("Within", edge) + method("Past", edge + 1)
        return self.assemble("Subject", f"{HEADER} .class public abstract Subject {{ {methods} }} {others}")

    def test_verify_overrides(self):
        def classes(name, count):
            declared = "".join(f".method public abstract virtual void M{i}<T>() {{}}\n" for i in range(count))
            overrides = "".join(f".override method instance void I{name}::M{i}<[1]>()\n" for i in range(count))
            return f"""
                .class interface abstract I{name} {{ {declared} }}
                .class {name} implements I{name} {{ .method virtual void {name}<T>() {{ {overrides} ret }} }}"""

        assembly = self.assemble("Subject", HEADER + classes("Within", 4095) + classes("Past", 4096))
        self.assert_verified_up_to(assembly, "overrides too many")

    def test_verify_a_deep_stack_across_branches(self):
        depth = 1024

        def method(name, branches):
            code = "ldnull\n" * depth + "".join(f"br.s L{i}\nL{i}: " for i in range(branches)) + "pop\n" * depth
            return f".method static void {name}() {{ .maxstack {depth} {code} ret }}"

        # Each branch carries the whole stack, and each byte of code allows four entries more.
        edge = (2 * MIB + 4 * (2 * depth + 1)) // (depth - 4 * 2)
        self.assert_verified_up_to(self.assemble_methods(method, edge), "too deep a stack")

    def test_verify_types_that_meet_at_a_join(self):
        def method(name, count):
            labels = ", ".join(f"L{i}" for i in range(1, count))
            cases = "".join(f"L{i}: ldnull castclass C{i} br Join\n" for i in range(count))
            code = f"ldc.i4.0 switch ({labels}) {cases} Join: dup starg first starg second ret"
            return f".method static void {name}(class I first, class J second) {{ {code} }}"

        types = ".class interface abstract I {} .class interface abstract J {}"
        types += "".join(f".class C{i} implements I, J {{}}\n" for i in range(257))
        self.assert_verified_up_to(self.assemble_methods(method, 256, types), "expected")

    def test_verify_loops_over_inline_arrays(self):
        source = self.folder / "Loops.cs"
        within, past = ("".join(f"foreach (int i{i} in items) " for i in range(depth)) for depth in (64, 65))
        source.write_text(f"""
            [System.Runtime.CompilerServices.InlineArray(4)] struct Four {{ int first; }}
            class Subject {{
                static void Within(ref Four items, ref int sum) {{ {within} sum++; }}
                static void Past(ref Four items, ref int sum) {{ {past} sum++; }}
            }}""")
        assembly = self.tools.compile_to(source, source.with_suffix(".dll"), "-target:library")
        self.assert_verified_up_to(assembly, "inline array")

    def test_pinvoke_says_what_it_leaves_unchecked(self):
        """Every import is wrong in its last or innermost part."""
        native, managed, imports = [], ["using System.Runtime.InteropServices;"], []

        def declare(name, native_type, managed_type):
            native.append(f"void {name}({native_type} value) {{}}")
            imports.append(f'[DllImport("edges")] static extern void {name}({managed_type} value);')

        for count in (4096, 4097):
            fields = ", ".join(f"f{i}" for i in range(count - 1))
            native.append(f"struct Wide{count} {{ int {fields}; int last; }};")
            managed.append(f"struct Wide{count} {{ public int {fields}; public float last; }}")
            declare(f"wide{count}", f"struct Wide{count}*", f"Wide{count}*")
        for depth in range(34):
            native.append(f"struct Deep{depth} {{ {f'struct Deep{depth - 1}' if depth else 'int'} inner; }};")
            managed.append(f"struct Deep{depth} {{ public {f'Deep{depth - 1}' if depth else 'float'} inner; }}")
        for depth in (32, 33):
            declare(f"deep{depth}", f"struct Deep{depth}*", f"Deep{depth}*")
            declare(f"pointer{depth}", "int" + "*" * depth, "float" + "*" * depth)

        source = self.folder / "Edges.cs"
        source.write_text(f"{''.join(managed)} unsafe class Edges {{ {''.join(imports)} }}")
        source.with_suffix(".c").write_text("\n".join(native))
        built = run(["gcc", "-g", "-shared", "-fPIC", "-o", "libedges.so", "Edges.c"], folder=self.folder)
        self.assertEqual(built.status, 0, built.stderr)
        assembly = self.tools.compile_to(source, source.with_suffix(".dll"), "-target:library")
        found = {finding["method"] for finding in self.report("pinvoke", assembly, status=1)["findings"]}
        self.assertEqual(found, {"Edges::wide4096", "Edges::deep32", "Edges::pointer32"})
        noted = re.findall(r"the types of Edges::(\w+) are checked only to", self.output("pinvoke", assembly, status=1))
        self.assertCountEqual(noted, ["wide4097", "deep33", "pointer33"])

    def assert_lines_up_to(self, kind, edge, refusal):
        within, past = (self.output("verify", image, status=1) for image in self.write_images(kind, edge, edge + 1))
        self.assertRegex(within, r"s(ource)?[:(]7\b")
        self.assertRegex(past, f"no source lines: .*{refusal}")

    def test_name_of_a_source_file(self):
        self.assert_lines_up_to("SourceName", 32768, "name is too long")

    @large
    def test_size_of_an_embedded_pdb(self):
        self.assert_lines_up_to("Pdb", 512 * MIB, f"the limit is {512 * MIB}")

    @large
    def test_the_largest_package_entry(self):
        package = self.folder / "large.nupkg"
        with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("lib/net10.0/images.dll", self.images.read_bytes().ljust(512 * MIB, b"\0"))
        self.assertIn("PaddedFile", self.assert_accepted("inspect", package))

    def test_a_package_entry_that_claims_to_be_too_large_is_not_unpacked(self):
        package = self.folder / "large.nupkg"
        with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(self.images, "lib/net10.0/images.dll")
        data = bytearray(package.read_bytes())
        unpacked_size_offset = 24
        struct.pack_into("<I", data, data.rindex(b"PK\1\2") + unpacked_size_offset, 512 * MIB + 1)
        package.write_bytes(data)
        self.assert_refused(["inspect", package], f"the limit is {512 * MIB}")
