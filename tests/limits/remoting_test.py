"""The limits of the serializer and of remote calls. The engine's are in interop/remoting/rpc/limits_test.cpp."""

from edges import MIB, EdgeTest, large

# Each row: a method of subject.cs, the largest size that works, and what is said of the next.
SERIALIZER_LIMITS = [
    ("NameDepth", 32, "more than 32 deep"),
    ("WrittenNameDepth", 32, "more than 32 deep"),
    ("WrittenArrayDepth", 32, "more than 32 deep"),
    ("InnerExceptions", 256, "more than 256"),
    ("WrittenExceptions", 256, "more than 256"),
    ("KeyParts", 256 + 16 * MIB, "share too many parts"),
    ("SharedText", 4096, "share too many parts"),
    ("EqualHashes", 2 * 2048 + 1, "collide more than 2048 times"),
    ("Memory", MIB // 4096, "more than 32 times its size"),
    ("Constructions", 4096, "more than 4096 new array types"),
    ("WrittenConstructions", 4096, "more than 4096 new array types"),
    ("AllConstructions", 262_144, "more than 262144 array types"),
    ("ReadTypes", 65536, "more than 65536 types"),
]


class RemotingTest(EdgeTest):
    def test_the_serializer(self):
        for kind, edge, refusal in SERIALIZER_LIMITS:
            self.assert_edge(self.subject, kind, edge, f"SerializationException: .*{refusal}")
        self.assert_edge(self.images, "StoredName", 4096, "SerializationException: .*limit of 4096 bytes")
        self.assert_edge(self.images, "Fields", 65535, "SerializationException: .*too many fields")

    def test_what_is_written_can_be_read(self):
        self.assertEqual(self.lines(self.subject, "WrittenMemory-1000", "DeclaredNameDepth-40"), ["ok", "ok"])
        self.assert_edge(self.images, "WrittenName", 4096, "SerializationException: .*limit of 4096 bytes")

    @large
    def test_slow_edges_of_the_serializer(self):
        self.assert_edge(self.subject, "ExceptionVisits", 16 * MIB, "SerializationException: .*too many inner ones")
        self.assert_edge(self.subject, "WrittenTypes", 65536, "SerializationException: .*more than 65536 types")

    @large
    def test_mediocre_hash_codes(self):
        self.assertEqual(self.lines(self.subject, "GridOfPoints-1000"), ["ok"])

    @large
    def test_size_of_a_graph(self):
        self.assert_edge(self.subject, "GraphSize", 1024 * MIB, "SerializationException: .* limit of 1073741824")
        self.assert_edge(self.subject, "ListLength", 536_870_911, "SerializationException: .* limit of 536870911")

    def test_calls(self):
        self.assert_edge(self.subject, "Message", 64 * MIB, "RemoteException: .* limit of 67108864", margin=512)
        self.assert_edge(self.subject, "RemoteExceptions", 256, "RemoteException: .* past the first 256 are left out")
        self.assert_edge(self.subject, "RemoteWays", 65536, "^RemoteException: ")
        self.assert_edge(self.images, "Proxy", 8191, "NotSupportedException: .* more than 8191")

    def test_callbacks_nest_as_deep_as_the_stack_allows(self):
        within, past = self.lines(self.subject, "Callbacks-50", "Callbacks-5000")
        self.assertEqual(within, "ok")
        self.assertRegex(past, "RemoteException: .*callbacks are nested too deep")

    def test_the_call_command(self):
        def chain(length):
            return '{"Next":' * length + "null" + "}" * length

        address = self.serve("unix:" + f"{self.folder}/".ljust(107, "s"))
        self.assertEqual(self.assert_accepted("call", "--timeout", "1000000", address, "Depth", chain(511)), "511\n")
        self.assert_refused(["call", address, "Depth", chain(512)], "more than 512 deep")
        self.assert_refused(["call", "--timeout", "1000001", address], "at most 1000000")
        self.assert_refused(["call", address + "s"], "Linux allows 107")
        self.assertEqual(self.assert_accepted("call", address, "Make", "512").count("Next"), 512)
        self.assertIn("more than 512 deep", self.output("call", address, "Make", "513", status=1))

    def test_long_sequences(self):
        address = self.serve(f"unix:{self.folder}/socket")
        self.assertEqual(self.assert_accepted("call", address, "Lazy", str(8 * MIB)).count("0"), 8 * MIB)
        self.assertIn("more than 8388608 items", self.output("call", address, "Lazy", str(8 * MIB + 1), status=1))
        self.assertIn("2147483648 bytes of memory", self.output("call", address, "Flags", str(128 * MIB), status=1))

    def test_descriptions(self):
        for kind, edge, omission in [
            ("Service", 4096, "past the limits of a description"),
            ("ServiceName", 1023, "past the limits of a description"),
            ("ServiceLists", 31, "its lists are nested too deep"),
        ]:
            with self.subTest(kind):
                within, past = (
                    self.tools.run_ours("schema", image, "--type", "Subject")
                    for image in self.write_images(kind, edge, edge + 1)
                )
                self.assertEqual((within.status, within.stderr), (0, ""))
                self.assertEqual((past.status, past.stderr.count(omission)), (0, 1), past.stderr)
