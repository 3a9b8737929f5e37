#!/usr/bin/env python3
"""Tests stored code through the cilbridge command. CILBRIDGE_BUILD names the build folder, by default build/."""

import os
import random
import shutil
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from toolchain import ROOT, Toolchain, run, runtime_config

SHAPE = "public class Shape(int width, int height) {{ public long {fields}; }}"
FIRST_LAYOUT = "Width = width, Height = height"
SECOND_LAYOUT = "Height = height, Width = width"
NOBODY = 65534


class StoreTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tools = cls.enterClassContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name, fields in [("first", FIRST_LAYOUT), ("second", SECOND_LAYOUT)]:
            source = cls.built / name / "Shapes.cs"
            source.parent.mkdir()
            source.write_text(SHAPE.format(fields=fields))
            cls.compile(source, source.with_suffix(".dll"), "-target:library")
        cls.compile(Path(__file__).with_name("subject.cs"), cls.built / "first/subject.dll", "-r:first/Shapes.dll")
        (cls.built / "first/subject.runtimeconfig.json").write_text(runtime_config())

    @classmethod
    def compile(cls, source, assembly, option):
        outcome = cls.tools.run_stock(*cls.tools.compiler_command(source, assembly), option, folder=cls.built)
        assert outcome.status == 0, outcome.stdout

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "cache"
        self.subject = shutil.copytree(self.built / "first", self.folder / "app") / "subject.dll"

    def cilbridge(self, *arguments):
        environment = {"DOTNET_ROOT": str(self.tools.root_without_coreclr), "XDG_CACHE_HOME": str(self.cache)}
        return run([self.tools.cilbridge, *arguments], environment)

    def compiled_by_run(self, *options, command="run"):
        outcome = self.cilbridge(command, *options, self.subject)
        *lines, count = outcome.stdout.splitlines() or [None]
        self.assertEqual((outcome.status, lines, outcome.stderr), (0, ["6 2.5 3 2", "not disposable", "0"], ""))
        return int(count)

    def prejit(self):
        outcome = self.cilbridge("prejit", self.subject)
        self.assertEqual((outcome.status, outcome.stderr), (0, ""))
        self.assertRegex(outcome.stdout, r"\d+ methods in .*application-.*\n\d+ methods in .*framework-.*\n")

    def stored(self, pattern="framework-*"):
        [file] = self.cache.glob(f"cilbridge/{pattern}")
        return file

    def test_the_framework_is_stored_by_itself_and_the_application_is_not(self):
        cold = self.compiled_by_run()
        written = self.stored("*").stat()
        self.assertLess(self.compiled_by_run(), cold / 3)
        self.assertEqual(self.stored("*").stat().st_ino, written.st_ino)
        self.assertEqual((written.st_mode & 0o777, self.stored().parent.stat().st_mode & 0o777), (0o600, 0o700))

    def test_prejit_stores_the_application(self):
        self.compiled_by_run()
        without = self.compiled_by_run()
        self.prejit()
        self.assertLess(self.compiled_by_run(), without - 4)

    def test_a_run_guides_prejit(self):
        self.compiled_by_run()
        without = self.compiled_by_run()
        self.compiled_by_run("--run", command="prejit")
        self.assertLess(self.compiled_by_run(), without - 4)

    def test_stored_code_tiers_up(self):
        self.prejit()
        self.assertEqual(self.cilbridge("run", self.subject, "loop").stdout.splitlines()[2], "500000")

    def test_code_is_not_used_once_a_library_has_changed(self):
        self.compiled_by_run("--run", command="prejit")
        current = self.compiled_by_run()
        shutil.copy(self.built / "second/Shapes.dll", self.subject.parent)
        self.assertGreater(self.compiled_by_run(), current)

    def test_an_edit_in_place_counts_and_a_new_time_does_not(self):
        self.compiled_by_run("--run", command="prejit")
        current = self.compiled_by_run()
        self.subject.touch()
        self.assertLessEqual(self.compiled_by_run(), current)
        old, new = (text.encode("utf-16-le") for text in ["not disposable", "was disposable"])
        self.subject.write_bytes(self.subject.read_bytes().replace(old, new))
        self.assertIn("was disposable", self.cilbridge("run", self.subject).stdout)

    def test_other_settings_ignore_the_store(self):
        for option in ["--jit=quick", "--jit=optimized", "--verify", "--no-store"]:
            with self.subTest(option):
                shutil.rmtree(self.cache, ignore_errors=True)
                cold = self.compiled_by_run(option)
                self.assertFalse(self.cache.exists())
                self.compiled_by_run("--run", command="prejit")
                self.assertGreater(self.compiled_by_run(option), 0.9 * cold)

    def test_damage_loses_only_time(self):
        self.compiled_by_run()
        warm = self.compiled_by_run()
        whole = self.stored().read_bytes()
        chance = random.Random(1)
        damaged = [b"", whole[:20], whole[: len(whole) // 2], whole + b"\0", bytes(len(whole))]
        for reach in [32, 1000, 10000, len(whole), len(whole)]:
            flipped = bytearray(whole)
            for offset in chance.sample(range(reach), min(reach // 8, 200)):
                flipped[offset] ^= 1 << chance.randrange(8)
            damaged.append(flipped)
        for contents in damaged:
            self.stored().write_bytes(contents)
            self.assertGreater(self.compiled_by_run(), warm)
        self.compiled_by_run()
        self.assertLess(self.compiled_by_run(), warm + 20)

    def test_a_file_that_another_user_could_write_is_not_used(self):
        cold = self.compiled_by_run()

        def link(file):
            file.symlink_to(file.rename(self.folder / "elsewhere"))

        changes = [lambda file: file.chmod(0o620), lambda file: file.chmod(0o602), link]
        if os.geteuid() == 0:
            changes.append(lambda file: os.chown(file, NOBODY, NOBODY))
        for change in changes:
            change(self.stored())
            self.assertGreater(self.compiled_by_run(), 0.9 * cold)

    def test_writers_may_race(self):
        with ThreadPoolExecutor(6) as pool:
            cold = max(pool.map(lambda _: self.compiled_by_run(), range(12)))
        self.assertEqual(self.stored("*"), self.stored())
        self.assertLess(self.compiled_by_run(), cold / 3)

    def test_a_store_that_cannot_be_written_stops_prejit_and_not_a_run(self):
        self.cache.write_text("a file, where a folder should be")
        self.compiled_by_run()
        outcome = self.cilbridge("prejit", self.subject)
        self.assertEqual(outcome.status, 1)
        self.assertIn(f"cannot write {self.cache}", outcome.stderr)


if __name__ == "__main__":
    unittest.main()
