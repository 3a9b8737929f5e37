"""Installs the build into a temporary prefix, moves that, and runs the manual's snippets against it.

A snippet's `prints:` comments are its expected output. CILBRIDGE_BUILD names the build folder.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build")).resolve()
sys.path.insert(0, str(ROOT / "tests"))

from toolchain import Toolchain  # noqa: E402


def snippets(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language}"
    return found


class Installation(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.folder / "prefix"
        cls.shell("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        (cls.folder / "first").rename(cls.prefix)

        source = cls.folder / "Shop.cs"
        source.write_text(snippets("embedding.md", "csharp")[0], encoding="utf-8")
        tools = Toolchain(BUILD)
        cls.shell(tools.dotnet, *tools.compiler_command(source, cls.folder / "Shop.dll"), "-target:library")

    @classmethod
    def shell(cls, *command):
        environment = {
            "PATH": f"{cls.prefix}/bin:{os.environ['PATH']}",
            "CMAKE_PREFIX_PATH": str(cls.prefix),
            "PKG_CONFIG_PATH": f"{cls.prefix}/lib/pkgconfig",
            "PYTHONPATH": f"{cls.prefix}/lib/python3/dist-packages",
        }
        done = subprocess.run(command, cwd=cls.folder, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command} gave {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    def setUp(self):
        command = [
            self.prefix / "bin/cilbridge",
            "serve",
            "Shop.dll",
            "--type",
            "Shop.Cart",
            "--listen",
            "unix:cart.sock",
        ]
        server = self.enterContext(subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE))
        self.addCleanup(server.terminate)
        server.stdout.readline()

    def assert_prints(self, source, *command):
        expected = [line.removesuffix(" */") for line in re.findall(r"prints: (.*)", source)]
        self.assertEqual(self.shell(*command).splitlines(), expected)

    def test_only_the_api_is_exported(self):
        listing = self.shell("nm", "--dynamic", "--defined-only", self.prefix / "lib/libcilbridge.so")
        exported = set(re.findall(r" [^A] (\w+)", listing))
        header = (self.prefix / "include/cilbridge.h").read_text(encoding="utf-8")
        self.assertEqual(exported, set(re.findall(r"^CILBRIDGE_\w+ .*?(cilbridge_\w+)\(", header, re.MULTILINE)))

    def test_c_with_pkg_config(self):
        [source] = snippets("embedding.md", "c")
        (self.folder / "host.c").write_text(source, encoding="utf-8")
        [command] = [each for each in snippets("installing.md", "sh") if "pkg-config" in each]
        self.shell("sh", "-ec", command.replace("cc ", "cc -std=c11 -pedantic -Wall -Werror "))
        self.assert_prints(source, "./host")

    def test_cpp_with_find_package(self):
        program, *statements = snippets("embedding.md", "cpp")
        source = program.removesuffix("}\n") + "".join(statements) + "}\n"
        (self.folder / "host.cpp").write_text(source, encoding="utf-8")
        (self.folder / "CMakeLists.txt").write_text(snippets("installing.md", "cmake")[0], encoding="utf-8")
        self.shell("cmake", "-G", "Ninja", "-B", "build")
        self.shell("cmake", "--build", "build")
        self.assert_prints(source, "build/shop")

    def test_python(self):
        source = "".join(snippets("python.md", "python"))
        self.assert_prints(source, sys.executable, "-c", source)


if __name__ == "__main__":
    unittest.main()
