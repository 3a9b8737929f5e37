"""What the loader and the compiler make of assemblies at their limits."""

from edges import MIB, EdgeTest
from toolchain import runtime_config

# Each row: a method of images.cs, the largest size that loads, and what is said of the next.
IMAGE_LIMITS = [
    ("Sections", 96, "BadImageFormatException: .* the limit is 96"),
    ("Signature", 256, "BadImageFormatException: .* more than 256 levels"),
    ("Rank", 32, "BadImageFormatException: .* not 1 to 32"),
    ("GenericMethod", 65536, "BadImageFormatException: .* too many generic parameters"),
    ("Resource", 63, "BadImageFormatException: .* more than 63 times"),
    ("Nested", 512, "TypeLoadException: .* too deeply"),
    ("Bases", 1021, "TypeLoadException: .* chain of more than 1024"),
    ("Interfaces", 4096, "TypeLoadException: .* more than 4096 interfaces"),
    ("Forwarders", 63, "TypeLoadException: .* too long a chain"),
    ("Substitution", 1_000_000, "TypeLoadException: .* multiply beyond any use"),
    ("Variance", 600, "TypeLoadException: .* past 600 levels"),
    ("Size", 128 * MIB, "TypeLoadException: .* too large"),
    ("Element", 65535, "TypeLoadException: .* element type is too large"),
    ("Marshalled", 64, "ArgumentException: .* nested over 64 deep"),
    ("MarshalledSize", 2048 * MIB - 16, "ArgumentException: .* 2 GiB"),
    ("Frame", 256, "InvalidProgramException: .* larger than 256 MB"),
]
ENDLESS_IMAGES = {
    "NestedInCircle-1": "nested in itself",
    "NestedInCircle-3": "nested in itself",
    "BasesInCircle-1": "derives from itself",
    "BasesInCircle-3": "derives from itself",
    "InterfacesInCircle-2": "its own interface",
    "StructsInCircle-2": "contains itself",
    "ExpandingBase-0": "derives from itself",
    "ForwardersInCircle-0": "form a cycle",
    "Bases-50000": "chain of more than",
}


class AssembliesTest(EdgeTest):
    def test_images(self):
        for limit in IMAGE_LIMITS:
            self.assert_edge(self.images, *limit)

    def test_a_long_name_is_cut_short_in_a_message(self):
        whole, cut = self.lines(self.images, f"Name-{MIB}", f"Name-{MIB + 1}")
        self.assertIn("N[System.Int32]&'", whole[-200:])
        self.assertIn("N[...]&'", cut[-200:])

    def test_a_resource_that_is_forwarded_in_a_circle_is_refused(self):
        self.assertIn("forwarded in a circle", self.lines(self.images, "ResourceInCircle-0")[0])

    def test_endless_types_are_refused_and_hold_up_no_command(self):
        for (name, cause), line in zip(ENDLESS_IMAGES.items(), self.lines(self.images, *ENDLESS_IMAGES), strict=True):
            with self.subTest(name):
                self.assertRegex(line, f"TypeLoadException: .*{cause}")
                for verb in ("cls", "verify", "inspect", "deps", "pinvoke"):
                    self.assertIn(self.tools.run_ours(verb, self.folder / f"{name}.dll").status, (0, 1, 2), verb)

    def test_configuration_files(self):
        def nested_json(depth):
            return f'{runtime_config()[:-1]}, "more": {"[" * (depth - 1)}{"]" * (depth - 1)}}}'

        def nested_xml(depth):
            return f"<configuration>{'<a>' * (depth - 1)}{'</a>' * (depth - 1)}</configuration>"

        application = self.folder / "App.dll"
        application.write_bytes(self.images.read_bytes())
        for name, make, edge, refusal in [
            ("App.runtimeconfig.json", nested_json, 64, "more than 64 levels"),
            ("App.runtimeconfig.json", runtime_config().ljust, 64 * MIB, "larger than the limit"),
            ("App.dll.config", nested_xml, 64, "more than 64 levels"),
            ("App.dll.config", nested_xml(1).ljust, 16 * MIB, "larger than the limit"),
        ]:
            with self.subTest(name, edge=edge):
                (self.folder / name).write_text(make(edge))
                self.assert_accepted("deps", application)
                (self.folder / name).write_text(make(edge + 1))
                outcome = self.tools.run_ours("deps", application)
                self.assertIn(outcome.status, (1, 2))
                self.assertRegex(outcome.stdout + outcome.stderr, f"{name}: .*{refusal}")
                (self.folder / name).unlink()
