#!/usr/bin/env python3
"""Tries the limits of docs/limits.md at the edge and just past it, and output that cannot be written."""

import os
import signal
import struct
import subprocess
import unittest
import zipfile
from pathlib import Path

from libraries import LibraryTest
from toolchain import ROOT, TIMEOUT_SECONDS, Toolchain, runtime_config

SOURCES = ROOT / "tests/limits"
MIB = 1 << 20

# Each row: a method of images.cs, the largest size that loads, and what is said of the next.
IMAGE_LIMITS = [
    ("Sections", 96, "BadImageFormatException: .* the limit is 96"),
    ("Signature", 256, "BadImageFormatException: .* more than 256 levels"),
    ("Rank", 32, "BadImageFormatException: .* not 1 to 32"),
    ("Nested", 512, "TypeLoadException: .* too deeply"),
    ("Bases", 1021, "TypeLoadException: .* chain of more than 1024"),
    ("Interfaces", 4096, "TypeLoadException: .* more than 4096 interfaces"),
    ("Forwarders", 63, "TypeLoadException: .* too long a chain"),
    ("Size", 128 * MIB, "TypeLoadException: .* too large"),
    ("Marshalled", 64, "ArgumentException: .* nested over 64 deep"),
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
# The same for the trials of subject.cs.
RUNNING_LIMITS = [
    ("Array", 2_147_483_591, "OutOfMemoryException"),
    ("String", 1_073_741_791, "OutOfMemoryException"),
    ("Generic", 512, "TypeLoadException: .* more than 512 levels"),
    ("Stored", 32, "SerializationException: .* more than 32 deep"),
]


class LimitsTest(LibraryTest):
    toolchain = Toolchain

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.images = cls.tools.compile(SOURCES / "images.cs")
        cls.subject = cls.tools.compile(SOURCES / "subject.cs")

    def lines(self, program, *trials):
        outcome = self.tools.run_ours("run", program, *trials, folder=self.folder)
        self.assertEqual(outcome.status, 0, outcome.stderr)
        return outcome.stdout.splitlines()

    def assert_edges(self, program, limits):
        for kind, edge, refusal in limits:
            with self.subTest(kind):
                within, past = self.lines(program, f"{kind}-{edge}", f"{kind}-{edge + 1}")
                self.assertEqual(within, "ok")
                self.assertRegex(past, refusal)

    def assert_accepted(self, *arguments):
        outcome = self.tools.run_ours(*arguments)
        self.assertEqual(outcome.status, 0, outcome.stdout + outcome.stderr)
        return outcome.stdout

    def start(self, *arguments, stdout):
        folders = {"DOTNET_ROOT": str(self.tools.root_without_coreclr), "XDG_CACHE_HOME": str(self.folder / "cache")}
        command = [self.tools.cilbridge, *arguments]
        process = subprocess.Popen(command, env=os.environ | folders, stdout=stdout, stderr=subprocess.PIPE, text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def serve(self, address):
        server = self.start("serve", self.subject, "--type", "Echo", "--listen", address, stdout=subprocess.PIPE)
        self.assertIn("Serving", server.stdout.readline())
        return address

    def test_assemblies(self):
        self.assert_edges(self.images, IMAGE_LIMITS)

    def test_running_programs(self):
        self.assert_edges(self.subject, RUNNING_LIMITS)

    def test_endless_types_are_refused_and_hold_up_no_command(self):
        for (name, cause), line in zip(ENDLESS_IMAGES.items(), self.lines(self.images, *ENDLESS_IMAGES), strict=True):
            with self.subTest(name):
                self.assertRegex(line, f"TypeLoadException: .*{cause}")
                for verb in ("cls", "verify", "inspect", "deps", "pinvoke"):
                    self.assertIn(self.tools.run_ours(verb, self.folder / f"{name}.dll").status, (0, 1, 2), verb)

    def test_commands_that_read_types(self):
        self.lines(
            self.images,
            "Nested-256",
            "Nested-257",
            "Bases-1999",
            "Bases-2000",
            "BasesInCircle-100",
            "BasesInCircle-101",
        )
        for verb in ("cls", "inspect"):
            self.assert_accepted(verb, self.folder / "Nested-256.dll")
            self.assert_refused([verb, self.folder / "Nested-257.dll"], "nested in a circle, or more than 256 deep")
        self.assert_accepted("cls", self.folder / "Bases-1999.dll")
        self.assert_refused(["cls", self.folder / "Bases-2000.dll"], "more than 2000 supertypes")
        self.assertNotIn("not tried", str(self.report("deps", self.folder / "BasesInCircle-100.dll", status=1)))
        self.assertIn("not tried", str(self.report("deps", self.folder / "BasesInCircle-101.dll", status=1)))

    def test_a_package_entry_that_claims_to_be_too_large_is_not_unpacked(self):
        package = self.folder / "large.nupkg"
        with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(self.images, "lib/net10.0/images.dll")
        data = bytearray(package.read_bytes())
        unpacked_size_offset = 24
        struct.pack_into("<I", data, data.rindex(b"PK\1\2") + unpacked_size_offset, 512 * MIB + 1)
        package.write_bytes(data)
        self.assert_refused(["inspect", package], f"the limit is {512 * MIB}")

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

    def test_the_call_command(self):
        def chain(length):
            return '{"Next":' * length + "null" + "}" * length

        address = self.serve("unix:" + f"{self.folder}/".ljust(107, "s"))
        self.assertEqual(self.assert_accepted("call", "--timeout", "1000000", address, "Depth", chain(511)), "511\n")
        self.assert_refused(["call", address, "Depth", chain(512)], "more than 512 deep")
        self.assert_refused(["call", "--timeout", "1000001", address], "at most 1000000")
        self.assert_refused(["call", address + "s"], "Linux allows 107")

    def test_a_stack_overflow_prints_the_cycle_and_what_led_to_it(self):
        outcome = self.tools.run_ours("run", self.subject, "Overflow-0")
        self.assertEqual(outcome.status, -signal.SIGABRT)
        cycle = r"( \| at Program::P[io]ng .*\n){2}   \(the marked frames repeated \d{4,} more times\)\n"
        self.assertRegex(outcome.stderr, rf"^Stack overflow\.\n(.*\n){{0,3}}{cycle}(.*\n){{0,3}}   at Program::Main")

    def test_output_that_cannot_be_written(self):
        address = self.serve(f"unix:{self.folder}/socket")
        reader, closed_pipe = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, closed_pipe)
        full_disk = self.enterContext(Path("/dev/full").open("w"))
        commands = [
            ["--help"],
            ["--version"],
            ["cls", "--help"],
            *([verb, self.images] for verb in ("cls", "verify", "inspect", "deps", "pinvoke")),
            ["inspect", "--il", self.tools.framework],
            ["prejit", self.subject],
            ["schema", self.subject, "--type", "Echo"],
            ["serve", self.subject, "--type", "Echo", "--listen", f"unix:{self.folder}/other"],
            ["call", address],
            ["call", address, "Depth", "null"],
        ]
        for output, cause in [(full_disk, "No space left on device"), (closed_pipe, "Broken pipe")]:
            for command in commands:
                with self.subTest(command, cause=cause):
                    process = self.start(*command, stdout=output)
                    errors = process.communicate(timeout=TIMEOUT_SECONDS)[1]
                    self.assertIn(process.returncode, (1, 2), errors)
                    self.assertEqual(errors.count(f"cilbridge: cannot write the output: {cause}\n"), 1, errors)

        # A program's own output is the class library's business, as under dotnet.
        errors = self.start("run", self.subject, "Generic-1", stdout=full_disk).communicate(timeout=TIMEOUT_SECONDS)[1]
        self.assertIn("System.IO.IOException: No space left on device", errors)
        self.assertEqual(self.start("run", self.subject, "Generic-1", stdout=closed_pipe).wait(TIMEOUT_SECONDS), 0)


if __name__ == "__main__":
    unittest.main()
