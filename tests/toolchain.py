"""Compiles managed test programs with the .NET SDK, and runs them under `dotnet` and under cilbridge."""

import contextlib
import hashlib
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_SUFFIXES = (".cs", ".vb", ".fs", ".il")
CORECLR_FILES = ("libclr", "libcoreclr", "libhost", "libmscor", "createdump")
ASPNET = "Microsoft.AspNetCore.App"
TIMEOUT_SECONDS = 120
SERVER_IDLE_SECONDS = 60  # ends the compiler server if this process is killed before it can


class CompileError(Exception):
    pass


@dataclass
class Outcome:
    status: int | None  # negative for a signal, None for a timeout
    stdout: str
    stderr: str


def run(command, environment=None, timeout=TIMEOUT_SECONDS, folder=None):
    """Runs a command, by default in an empty folder of its own."""

    def text(output):
        return (output or b"").decode("utf-8", "backslashreplace")

    with tempfile.TemporaryDirectory() as empty_folder:
        try:
            done = subprocess.run(
                command,
                cwd=folder or empty_folder,
                env=os.environ | {"LC_ALL": "C.UTF-8"} | (environment or {}),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=timeout,
            )
        except subprocess.TimeoutExpired as expired:
            return Outcome(None, text(expired.stdout), text(expired.stderr))
    return Outcome(done.returncode, text(done.stdout), text(done.stderr))


def runtime_config(version="10.0.0", framework="Microsoft.NETCore.App"):
    return json.dumps({"runtimeOptions": {"framework": {"name": framework, "version": version}}})


def find_dotnet_root(build):
    for program in [Path(os.environ.get("DOTNET_ROOT", "/"), "dotnet"), "dotnet", build / "dotnet/dotnet"]:
        if shutil.which(program):
            listing = run([program, "--list-sdks"]).stdout
            if found := re.search(r"^10\.\S+ \[(.*)/sdk\]$", listing, re.MULTILINE):
                return Path(found[1])
    sys.exit("found no .NET 10 SDK; scripts/test installs one")


class Toolchain:
    """A context manager: leaving it stops the compiler server. All that it makes is kept in BUILD/programs."""

    def __init__(self, build):
        self.build = build.resolve()
        self.cilbridge = self.build / "bin/cilbridge"
        self.cache = self.build / "programs"
        self.root = find_dotnet_root(self.build)
        self.dotnet = self.root / "dotnet"
        self.sdk = self._newest("sdk/10.*")
        self.reference_pack = self._newest("packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0")
        self.framework = self._newest("shared/Microsoft.NETCore.App/10.*")
        self.root_without_coreclr = self._link_framework()
        self._server_pipe = f"cilbridge-{uuid.uuid4().hex}"
        self._server_used = False
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # some programs abort on purpose

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._server_used:
            server = self.sdk / "Roslyn/bincore/VBCSCompiler.dll"
            self.run_stock(server, f"-pipename:{self._server_pipe}", "-shutdown")

    def run_stock(self, *arguments, folder=None):
        return run([self.dotnet, *arguments], {"DOTNET_ROOT": str(self.root)}, folder=folder)

    def run_ours(self, *arguments, timeout=TIMEOUT_SECONDS, folder=None):
        environment = {"DOTNET_ROOT": str(self.root_without_coreclr), "XDG_CACHE_HOME": str(self.build / "cache")}
        return run([self.cilbridge, *arguments], environment, timeout, folder)

    def stock_outcome(self, assembly):
        """What `dotnet` makes of a compiled program. It is remembered until the program is compiled again."""
        record = assembly.with_suffix(".stock.json")
        if record.exists():
            return Outcome(**json.loads(record.read_text()))
        outcome = self.run_stock(assembly)
        if outcome.status is not None:
            record.write_text(json.dumps(asdict(outcome)))
        return outcome

    def compile(self, source, native_options=()):
        """Returns the assembly. NAME.c or NAME.cpp beside the source becomes libNAME.so beside the assembly."""
        folder = self.cache / source.relative_to(self.build if source.is_relative_to(self.build) else ROOT / "tests")
        assembly = folder / f"{source.stem}.dll"
        native = source.with_suffix(".cpp" if source.with_suffix(".cpp").exists() else ".c")
        libraries = self._libraries_for(source)
        fingerprint = self._fingerprint([source, native, *libraries])
        stamp = folder / "fingerprint"
        if stamp.exists() and stamp.read_text() == fingerprint:
            return assembly

        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        commands = [self._compile_command(source, assembly)]
        if native.exists():
            output = folder / f"lib{source.stem}.so"
            compiler = "g++" if native.suffix == ".cpp" else "gcc"
            options = ["-O2", *native_options, "-shared", "-fPIC", "-pthread"]
            commands.append([compiler, *options, "-o", output, native, "-lm"])
        for command in commands:
            outcome = run(command, {"DOTNET_ROOT": str(self.root)})
            if outcome.status != 0:
                raise CompileError(outcome.stdout + outcome.stderr)
        for library in libraries:
            if library.is_relative_to(self.sdk):
                shutil.copy(library, folder)
        config = runtime_config(framework=ASPNET) if self.needs_aspnet(source) else runtime_config()
        assembly.with_suffix(".runtimeconfig.json").write_text(config)
        stamp.write_text(fingerprint)
        return assembly

    def compile_to(self, source, assembly, *options):
        """Compiles C# or Visual Basic with further options, and returns `assembly`. Nothing is cached."""
        assembly.parent.mkdir(parents=True, exist_ok=True)
        outcome = run([*self._compile_command(source, assembly), *options], {"DOTNET_ROOT": str(self.root)})
        if outcome.status != 0:
            raise CompileError(outcome.stdout + outcome.stderr)
        return assembly

    def needs_aspnet(self, source):
        return b"using Microsoft.AspNetCore" in source.read_bytes()

    def compiler_command(self, source, assembly):
        """The SDK's compiler for a .cs, .vb or .fs file, and its arguments. The output is deterministic."""
        libraries = [*sorted(self.reference_pack.glob("*.dll")), *self._libraries_for(source)]
        references = [f"-r:{file}" for file in libraries]
        if source.suffix == ".fs":
            options = ["--nologo", "--optimize+", "--deterministic+", "--noframework", "--targetprofile:netcore"]
            return [
                self.sdk / "FSharp/fsc.dll",
                *options,
                "--nocopyfsharpcore",
                f"--out:{assembly}",
                *references,
                source,
            ]

        options = ["-nologo", "-noconfig", "-nostdlib", "-optimize+", "-deterministic", f"-out:{assembly}"]
        if source.suffix == ".cs":
            if re.search(rb"\[(LibraryImport|GeneratedComInterface)\b", source.read_bytes()):
                generators = self.reference_pack.parents[1].glob("analyzers/dotnet/cs/Microsoft.Interop.*.dll")
                options += [f"-analyzer:{file}" for file in sorted(generators)]
            return [self.sdk / "Roslyn/bincore/csc.dll", *options, "-unsafe", *references, source]
        options += ["-nosdkpath", f"-vbruntime:{self.reference_pack}/Microsoft.VisualBasic.Core.dll"]
        options += ['-define:_MyType="Empty"']
        return [self.sdk / "Roslyn/bincore/vbc.dll", *options, *references, source]

    def _newest(self, pattern):
        matches = list(self.root.glob(pattern))
        if not matches:
            sys.exit(f"{self.root} has no {pattern}")
        return max(matches, key=lambda path: [int(number) for number in re.findall(r"\d+", str(path))])

    def _link_framework(self):
        """A .NET root with the class library alone, which shows that cilbridge needs no part of CoreCLR."""
        root = self.cache / f"without-coreclr-{hashlib.sha256(bytes(self.framework)).hexdigest()[:8]}"
        folder = root / self.framework.relative_to(self.root)
        folder.mkdir(parents=True, exist_ok=True)
        for file in self.framework.iterdir():
            if not file.name.startswith(CORECLR_FILES):
                with contextlib.suppress(FileExistsError):
                    (folder / file.name).symlink_to(file)
        with contextlib.suppress(FileExistsError):
            (root / "shared" / ASPNET).symlink_to(self.root / "shared" / ASPNET)
        return root

    def _libraries_for(self, source):
        libraries = [self.sdk / "FSharp/FSharp.Core.dll"] if source.suffix == ".fs" else []
        if b"Cilbridge" in source.read_bytes():
            libraries.append(self.build / "lib/Cilbridge.dll")
        if b"using Newtonsoft.Json" in source.read_bytes():
            libraries.append(self.sdk / "Newtonsoft.Json.dll")
        if self.needs_aspnet(source):
            libraries += sorted(self._newest(f"packs/{ASPNET}.Ref/10.*/ref/net10.0").glob("*.dll"))
        return libraries

    def _fingerprint(self, inputs):
        digest = hashlib.sha256(f"{self.sdk} {self.framework}".encode())
        for file in [Path(__file__), *inputs]:
            digest.update(file.read_bytes() if file.exists() else b"absent")
        return digest.hexdigest()

    def _compile_command(self, source, assembly):
        if source.suffix == ".il":
            return ["ilasm", "-quiet", "-exe", f"-output:{assembly}", source]
        command = [self.dotnet, *self.compiler_command(source, assembly)]
        if source.suffix == ".fs":
            return command
        self._server_used = True
        return [*command, f"-shared:{self._server_pipe}", f"-keepalive:{SERVER_IDLE_SECONDS}"]
