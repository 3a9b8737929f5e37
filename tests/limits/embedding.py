"""The limits of the C API, met through the Python package. usage: embedding.py SUBJECT.dll ADDRESS"""

import functools
import sys
import unittest

import cilbridge

SUBJECT, ADDRESS = sys.argv[1:]


class EmbeddingTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.subject = cls.enterClassContext(cilbridge.Runtime()).load(SUBJECT)

    def test_nested_lists(self):
        def depth_of(depth):
            return self.subject.Hosted.Depth(functools.reduce(lambda inner, _: [inner], range(depth), 0))

        self.assertEqual(depth_of(64), 64)
        self.assertRaisesRegex(ValueError, "lists are nested more than 64 deep", depth_of, 65)
        self.assertRaisesRegex(ValueError, "an argument is nested more than 64 deep", depth_of, 66)

    def test_a_function_whose_delegate_type_is_not_declared(self):
        def arity_of(count):
            return self.subject.Hosted.Arity(eval(f"lambda {', '.join(f'p{i}' for i in range(count))}: 0"))

        self.assertEqual(arity_of(16), 16)
        self.assertRaisesRegex(TypeError, "a function", arity_of, 17)

    def test_a_generic_type_named_without_its_arity(self):
        self.assertIn("Of17", str(self.subject.Of17))
        self.assertRaisesRegex(AttributeError, "Of18", getattr, self.subject, "Of18")
        self.assertIn("Of18", str(self.subject["Of18`18"]))

    def test_timeout(self):
        self.assertEqual(cilbridge.connect(ADDRESS, timeout=1_000_000).Depth(None), 0)
        self.assertRaisesRegex(ValueError, "1,000,000 seconds", cilbridge.connect, ADDRESS, timeout=1_000_001)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
