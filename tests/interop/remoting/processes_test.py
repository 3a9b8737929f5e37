#!/usr/bin/env python3
"""Remoting between real processes, and the serve, call and schema commands. It needs tests/ on PYTHONPATH."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from toolchain import ROOT, TIMEOUT_SECONDS, Toolchain, run, runtime_config

HERE = Path(__file__).resolve().parent
GOLDEN = HERE / "golden/ledger-format-1.bin"
STOCK_VISIT = [
    "5",
    '"tea" -1 (tall = false, width = 9) ["green"]',
    "2",
    "(obj = (tall = true, width = 0))",
    "remote exception: System.InvalidOperationException: sold out",
]


def setUpModule():
    global tools, binaries
    tools = unittest.enterModuleContext(Toolchain(Path(os.environ.get("CILBRIDGE_BUILD", ROOT / "build"))))
    binaries = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    os.environ["DOTNET_ROOT"] = str(tools.root_without_coreclr)
    for name in ["TOKEN", "TLS_CERT", "TLS_KEY", "TLS_CA"]:
        os.environ.pop(f"CILBRIDGE_{name}", None)


def built(source, *options, version=""):
    """Compiles a file of peers/, once."""
    assembly = (binaries / version / source).with_suffix(".dll")
    if not assembly.exists():
        assembly.parent.mkdir(exist_ok=True)
        defines = [f"-define:{version}"] if version else []
        outcome = tools.run_stock(*tools.compiler_command(HERE / "peers" / source, assembly), *defines, *options)
        assert outcome.status == 0, outcome.stdout + outcome.stderr
        assembly.with_suffix(".runtimeconfig.json").write_text(runtime_config())
    return assembly


class Process(subprocess.Popen):
    def line(self):
        assert select.select([self.stdout], [], [], TIMEOUT_SECONDS)[0], f"{self.args} printed nothing in time"
        return self.stdout.readline().decode().rstrip("\n")

    def finish(self):
        stdout, stderr = self.communicate(timeout=TIMEOUT_SECONDS)
        return self.returncode, stdout.decode(), stderr.decode()


class ProcessTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.address = f"unix:{self.folder}/socket"

    def start(self, *command, **options):
        process = Process(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def serve_command(self, *options, library=None, name="Shop.Store"):
        return [tools.cilbridge, "serve", library or built("Shop.cs"), "--type", name, *options]

    def serve(self, *options, address=None, **which):
        """Returns the process, with the address that it has announced."""
        server = self.start(*self.serve_command("--listen", address or self.address, *options, **which))
        ready = server.line()
        self.assertRegex(ready, r"^Serving \S+ on ", ready or server.finish())
        server.address = ready.split(" on ")[1]
        return server

    def client(self, job):
        return self.start(tools.cilbridge, "run", built("Shop.cs"), self.address, job)

    def printed(self, *command):
        outcome = run(command)
        self.assertEqual(outcome.status, 0, outcome.stderr)
        return outcome.stdout.rstrip("\n")

    def call(self, *words):
        return self.printed(tools.cilbridge, "call", *words)

    def assert_fails(self, status, part, *arguments):
        outcome = tools.run_ours(*arguments)
        self.assertEqual((outcome.status, outcome.stdout), (status, ""), outcome.stderr)
        self.assertIn(part, outcome.stderr)

    def token_options(self, content=b"sesame\n"):
        file = self.folder / content.hex()
        file.write_bytes(content)
        return ["--token-file", file]


class CallCommand(ProcessTest):
    def test_lists_methods(self):
        self.serve()
        listing = self.call(self.address).splitlines()
        self.assertIn("Add(Int32 a, Int32 b) -> Int32", listing)
        self.assertIn("TryParse(String text) -> (Boolean result, Int32 number)", listing)
        self.assertIn("Default cannot be called: it is a generic method", listing)
        self.assertFalse([line for line in listing if line.startswith(("GetType", "Dispose", "ToString"))])

    def test_values(self):
        server = self.serve()
        stamp = '{"Id":"6f9619ff-8b86-d011-b42d-00c04fc964ff","At":"2024-02-29T13:30:00.25Z","Local":"%s",'
        stamp += '"Took":"-1.02:03:04","Day":%s,"Mark":"é","Data":[0,255]}'
        item = '{"Name":"tea","Price":12.50,"Size":{"Tall":true,"Width":3},"Grade":"Poor","Tags":["a",null],"Spare":%s}'
        anything = '[1,5000000000,0.5,"text",null,{"key":[true]}]'
        utc = "2024-02-29T23:30:00+00:00"
        for words, want in [
            (["Add", "-2", "5"], "3"),
            (["Add", "0.5", "2"], "1002.5"),
            (["Add", '"é,"', '"[\\n]"'], '"é,[\\n]"'),
            (["ProcessId"], str(server.pid)),
            (["Kept", "null"], "null"),
            (["NewBasket"], '{"$object":"Shop.IBasket"}'),
            (["Loop", item % "null"], item % '{"$cycle":1}'),
            (["Restamp", stamp % ("2024-03-01T00:30+01:00", '"2024-02-29"')], stamp % (utc, '"2024-03-01"')),
            (["Restamp", stamp % (utc, "null")], stamp % (utc, "null")),
            (["Refund", '{"$type": "Cash", "cents": 5}'], '{"$type":"Shop.Cash","Cents":-5}'),
            (["Same", anything], anything),
            (["Same", '"queue"'], '["Monday"]'),
            (["Halve", '{"a": 0.2}'], '{"a":0.1}'),
            (["TryParse", '"7"'], '{"result":true,"number":7}'),
            (["Count", "3"], "1\n2\n3"),
        ]:
            with self.subTest(words):
                self.assertEqual(self.call(self.address, *words), want)

    def test_refusals(self):
        self.assert_fails(1, "cannot connect to unix:", "call", self.address)
        self.assert_fails(2, "is not an address", "call", "somewhere")
        server = self.serve()
        for status, part, words in [
            (1, "InvalidOperationException: sold\\u001B[2J", ["Fail", '"sold\\u001b[2J"']),
            (2, "has no method GetType", ["GetType"]),
            (2, "no CountOf takes 0 arguments", ["CountOf"]),
            (2, "argument 1: it is not JSON", ["Fail", "unquoted"]),
            (2, "limit is not a valid Int32", ["Count", "2147483648"]),
            (2, "item.Tags[1] is not a valid String", ["Loop", '{"Tags": ["a", 1]}']),
            (2, "has a field Colour that Item lacks", ["Loop", '{"Colour": 1}']),
            (2, "needs a $type that is a Payment: one of Cash", ["Refund", "{}"]),
        ]:
            with self.subTest(words):
                self.assert_fails(status, part, "call", self.address, *words)
        self.assert_fails(1, "did not answer in time", "call", "--timeout", "0.2", self.address, "Hold", "-1")
        self.assertEqual([server.line(), server.line()], ["holding", "cancelled"])

    def test_references_and_functions_without_an_assembly(self):
        self.serve()
        self.assertEqual(
            self.printed(tools.build / "bin/dynamic_client", self.address).splitlines(),
            ["3 true", '{"Tall":false,"Width":1} 3', "System.InvalidOperationException / sold: out"],
        )


class ServeCommand(ProcessTest):
    def test_drains_on_sigterm_and_logs(self):
        server = self.serve("--log-calls")
        caller = self.start(tools.cilbridge, "call", self.address, "Hold", "300")
        self.assertEqual(server.line(), "holding")
        server.terminate()
        self.assertEqual(caller.finish(), (0, '"held"\n', ""))
        status, stdout, stderr = server.finish()
        self.assertEqual((status, stdout), (0, "disposed\n"))
        self.assertRegex(stderr, r"^Shop.IShop::Hold ok [\d.]+ ms\n$")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_replaces_a_stale_socket_but_not_a_live_one(self):
        first = self.serve()
        self.assert_fails(2, "another server is listening", *self.serve_command("--listen", self.address)[1:])
        first.kill()
        first.wait()
        second = self.serve()
        self.assertEqual(self.call(self.address, "ProcessId"), str(second.pid))

    def test_takes_a_systemd_socket(self):
        listener = self.enterContext(socket.socket(socket.AF_UNIX))
        listener.bind(self.address.removeprefix("unix:"))
        listener.listen()
        script = f'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&{listener.fileno()}'
        for _ in range(2):  # the socket outlasts a server
            server = self.start("bash", "-c", script, "bash", *self.serve_command(), pass_fds=[listener.fileno()])
            self.assertEqual(server.line(), f"Serving Shop.Store on {self.address}")
            self.assertEqual(self.call(self.address, "ProcessId"), str(server.pid))
            server.terminate()
            self.assertEqual(server.finish()[0], 0)

    def test_tcp_needs_the_token(self):
        self.assert_fails(2, "needs a token", *self.serve_command("--listen", "tcp://127.0.0.1:0")[1:])
        address = self.serve(*self.token_options(), address="tcp://127.0.0.1:0").address
        self.assertEqual(self.call(*self.token_options(b"\xef\xbb\xbfsesame\r\n"), address, "Add", "1", "2"), "3")
        self.assert_fails(1, "the token is wrong", "call", *self.token_options(b"barley"), address)
        self.assert_fails(2, "needs a token", "call", address)

    def certificate(self, name, issuer=None):
        """Returns the options with which a side shows it."""
        file, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={name}", "-out", file]
        if issuer:
            command += ["-CA", self.folder / f"{issuer}.pem", "-CAkey", self.folder / f"{issuer}.key"]
        self.printed(*command, "-keyout", key, "-addext", "subjectAltName=IP:127.0.0.1")
        return ["--cert", file, "--key", key]

    def test_tls_verifies_both_sides(self):
        trust = ["--ca", self.certificate("authority")[1]]
        ours, client = self.certificate("server", "authority"), self.certificate("client", "authority")
        stranger = self.certificate("stranger")
        self.assert_fails(2, "authenticate clients", *self.serve_command("--listen", "tls://127.0.0.1:0", *ours)[1:])
        address = self.serve(*ours, *trust, address="tls://127.0.0.1:0").address
        large = json.dumps("x" * 100_000)
        self.assertEqual(self.call(*client, *trust, address, "Add", large, large), json.dumps("x" * 200_000))
        self.assert_fails(1, "cannot connect", "call", *trust, address)
        self.assert_fails(1, "cannot connect", "call", *stranger, *trust, address)
        self.assert_fails(1, "certificate verify failed", "call", *client, "--ca", stranger[1], address)
        self.assert_fails(1, "hostname mismatch", "call", *client, *trust, address.replace("127.0.0.1", "localhost"))


class Peers(ProcessTest):
    def test_visual_basic_calls_csharp_and_fsharp(self):
        core = shutil.copy(tools.sdk / "FSharp/FSharp.Core.dll", binaries)
        counter = built("Counter.fs", "--target:library")
        visitor = built("Visitor.vb", f"-r:{built('Shop.cs')}", f"-r:{counter}", f"-r:{core}")
        self.serve()
        second = self.serve(address=self.address + "2", library=counter, name="Tally.Counter").address
        self.assertEqual(
            self.printed(tools.cilbridge, "run", visitor, self.address, second).splitlines(),
            ["resized to 7", "True 42", "told 3", "3 from F# 0,5,0,3"],
        )

    def test_stock_client(self):
        outcome = tools.run_ours("schema", built("Shop.cs"), "--type", "Shop.Store")
        omitted = [line.split(": ")[2] for line in outcome.stderr.splitlines()]
        self.assertEqual(omitted, ["Shop.IShop::Refund", "Shop.IShop::Same", "Shop.IShop::Default"], outcome.stderr)
        schema = self.folder / "shop.capnp"
        schema.write_text(outcome.stdout)
        stock = [tools.build / "bin/stock_client", schema]
        self.serve()
        self.assertEqual(self.printed(*stock, self.address).splitlines(), STOCK_VISIT)
        address = self.serve(*self.token_options(), address="tcp://127.0.0.1:0").address
        self.assertEqual(self.printed(*stock, address.removeprefix("tcp://"), "sesame").splitlines(), STOCK_VISIT)

    def test_server_killed_mid_call(self):
        server = self.serve()
        client = self.client("hold")
        self.assertEqual(server.line(), "holding")
        server.send_signal(signal.SIGKILL)
        self.assertEqual(client.finish(), (0, "RemoteConnectionException\n" * 2, ""))

    def test_client_killed_mid_call(self):
        server = self.serve()
        client = self.client("hold")
        self.assertEqual(server.line(), "holding")
        client.send_signal(signal.SIGKILL)
        self.assertEqual(server.line(), "cancelled")
        self.assertEqual(self.call(self.address, "Add", "1", "2"), "3")

    def test_three_processes_pass_a_reference_along(self):
        self.serve()
        lender = self.client("lend")
        self.assertEqual(lender.line(), "lent")
        self.assertEqual(self.client("borrow").finish(), (0, "", ""))
        self.assertEqual(lender.line(), "2 items; home: True")
        lender.kill()
        lender.wait()
        self.assertEqual(self.call(self.address, "Resize", "{}"), "null")  # past its dead subscriber

    def test_200_clients_at_once(self):
        self.serve()
        clients = [self.start(tools.cilbridge, "call", self.address, "Meet", "200") for _ in range(200)]
        self.assertEqual({client.finish() for client in clients}, {(0, "200\n", "")})

    def test_two_servers_behind_haproxy(self):
        token = self.token_options()
        servers = [self.serve(*token, address="tcp://127.0.0.1:0") for _ in range(2)]
        front = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        lines = ["listen shop", "mode tcp", f"bind fd@{front.fileno()}", "balance roundrobin", "option redispatch 1"]
        lines += ["timeout connect 5s", "timeout client 1m", "timeout server 1m"]
        lines += [f"server s{server.pid} {server.address.removeprefix('tcp://')}" for server in servers]
        (self.folder / "haproxy.cfg").write_text("\n".join(lines) + "\n")
        haproxy = shutil.which("haproxy") or "/usr/sbin/haproxy"
        self.start(haproxy, "-db", "-n", "50", "-f", self.folder / "haproxy.cfg", pass_fds=[front.fileno()])
        through = [*token, f"tcp://127.0.0.1:{front.getsockname()[1]}"]

        def answerers():
            return {int(self.call(*through, "ProcessId")) for _ in range(4)}

        self.assertEqual(answerers(), {server.pid for server in servers})
        caller = self.start(tools.cilbridge, "call", *through, "Hold", "-1")
        holding = select.select([server.stdout for server in servers], [], [], TIMEOUT_SECONDS)[0]
        victim, survivor = servers if holding == [servers[0].stdout] else reversed(servers)
        victim.kill()
        self.assertEqual(caller.finish()[:2], (1, ""))
        self.assertEqual(answerers(), {survivor.pid})
        survivor.terminate()
        self.assertEqual(survivor.finish(), (0, "disposed\n", ""))  # the failed call was not repeated there


class Versions(ProcessTest):
    def ledger(self, version, *arguments):
        return self.printed(tools.cilbridge, "run", built("Ledger.cs", version=version), *arguments)

    def test_format_1_is_as_it_was(self):
        self.ledger("", "write", self.folder / "new")
        self.assertEqual((self.folder / "new").read_bytes(), GOLDEN.read_bytes())
        self.assertEqual(self.ledger("", "read", GOLDEN), "tea 250 reverses itself")

    def test_stored_fields_match_by_name(self):
        self.assertEqual(self.ledger("OLD", "read", GOLDEN), "tea 250 reverses itself")
        self.ledger("OLD", "write", self.folder / "old")
        self.assertEqual(self.ledger("", "read", self.folder / "old"), "tea 250 reverses itself")
        self.assertEqual(
            self.ledger("RETYPED", "read", GOLDEN),
            "the field Books.Entry.Memo was written as System.String, but is System.Char[] here",
        )

    def test_old_and_new_peers(self):
        for serving, calling in [("", "OLD"), ("OLD", "")]:
            library = built("Ledger.cs", version=serving)
            address = self.serve(address=self.address + serving, library=library, name="Books.Ledger").address
            self.assertEqual(self.ledger(calling, "call", address), "tea 500 reverses itself")
        self.assertIn("Books.Entry.Memo was written as System.Char[]", self.ledger("RETYPED", "call", self.address))

    def test_a_schema_s_ids_follow_the_layout(self):
        def line_of_double(version):
            schema = self.printed(
                tools.cilbridge, "schema", built("Ledger.cs", version=version), "--type", "Books.ILedger"
            )
            return [line for line in schema.splitlines() if "{ double @0" in line]

        self.assertNotEqual(line_of_double(""), line_of_double("OLD"))


if __name__ == "__main__":
    unittest.main()
