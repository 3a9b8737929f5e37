"""The files that the pages take for granted, such as App.dll and Bank.dll."""

import shutil
import subprocess

from docs.pages import snippets_of
from toolchain import ROOT, runtime_config

SOURCES = ROOT / "tests/docs"
NO_PACKAGE_SOURCES = "<configuration><packageSources><clear /></packageSources></configuration>"


class Samples:
    def __init__(self, tools, prefix, folder):
        self.tools, self.prefix, self.common = tools, prefix, folder
        bank, contract = ROOT / "demos/bank/Bank", ROOT / "demos/bank/Bank.Contract/IBank.cs"
        self.library(contract, folder / "Bank.Contract.dll")
        self.library(bank / "Branch.cs", folder / "Bank.dll", bank / "Database.cs", f"-r:{folder}/Bank.Contract.dll")
        self.library(ROOT / "demos/checking/Orders/Order.cs", folder / "Orders.dll", "-debug:portable")
        self.program(SOURCES / "App.cs", folder / "App.dll")

        shop = folder / "Shop.cs"
        shop.write_text(snippets_of("docs/embedding.md", "csharp")[0], encoding="utf-8")
        self.library(shop, folder / "Shop.dll")
        shop.unlink()

        (folder / "plugins/bank").mkdir(parents=True)
        shutil.copy(folder / "Bank.dll", folder / "plugins/bank")
        (folder / "nuget.config").write_text(NO_PACKAGE_SOURCES)

    def library(self, source, assembly, *options):
        self.tools.compile_to(source, assembly, SOURCES / "ImplicitUsings.cs", "-target:library", *options)

    def program(self, source, assembly, *options):
        self.tools.compile_to(source, assembly, SOURCES / "ImplicitUsings.cs", *options)
        assembly.with_suffix(".runtimeconfig.json").write_text(runtime_config())

    def furnish(self, page, folder):
        """Fills the folder that a page's examples run in."""
        shutil.copytree(self.common, folder, dirs_exist_ok=True)
        match page:
            case "README.md" | "docs/getting-started.md":
                (folder / "build").symlink_to(self.prefix)
            case "docs/cls.md":
                shutil.copy(ROOT / "demos/checking/Orders/Order.cs", folder)
                shutil.copy(self.prefix / "share/cilbridge/cls.targets", folder)
            case "docs/components.md":
                self.library(SOURCES / "Plugin.cs", folder / "plugins/Plugin.dll")
                self.program(SOURCES / "Holders.cs", folder / "Holders.dll")
            case "docs/diagnosis.md":
                sources = ROOT / "tests/diagnostics"
                self.program(sources / "App.cs", folder / "App.dll", "-debug:portable", f"-pathmap:{sources}={folder}")
            case "docs/installing.md":
                for language in "c", "cpp":
                    program = snippets_of("docs/embedding.md", language)[0]
                    (folder / f"host.{language}").write_text(program, encoding="utf-8")
            case "docs/limits.md":
                self.program(SOURCES / "Overflow.cs", folder / "Overflow.dll")
            case "docs/native-interop.md":
                self.program(SOURCES / "Imaging.cs", folder / "App.dll")
                command = ["cc", "-shared", "-o", folder / "libimaging.so.3", "-x", "c", "-"]
                subprocess.run(command, input=b"void imaging_resize(void) {}", check=True)
            case "docs/resolution.md":
                self.library(SOURCES / "Geometry.cs", folder / "lib/Geometry.dll", "-d:FIRST")
                self.library(SOURCES / "Geometry.cs", folder / "geometry2/Geometry.dll")
                self.program(SOURCES / "Shapes.cs", folder / "App.dll", f"-r:{folder}/lib/Geometry.dll")
            case "docs/serialization.md":
                self.program(SOURCES / "Refusals.cs", folder / "Refusals.dll")
