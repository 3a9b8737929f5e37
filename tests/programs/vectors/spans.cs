// The class library's vectorized paths, at every length and alignment around the sizes of vectors.
using System;
using System.Buffers;
using System.Buffers.Text;
using System.Collections;
using System.Linq;
using System.Numerics;
using System.Text;

static class Program
{
    const string Alphabet = "abcdefXYZ 019,\n";
    static readonly SearchValues<char> Few = SearchValues.Create("XZ9,fé"), Wide = SearchValues.Create("é€Жabcdefg");
    static readonly SearchValues<byte> Bytes = SearchValues.Create([1, 10, 88, 90, 195, 226, 255]);
    static readonly SearchValues<string> Words = SearchValues.Create(["abc", "xyz", "f 0"], StringComparison.OrdinalIgnoreCase);

    static long Hash<T>(ReadOnlySpan<T> items) where T : IBinaryInteger<T>
    {
        long hash = items.Length;
        foreach (T item in items) hash = hash * 31 + long.CreateTruncating(item);
        return hash;
    }

    static long Hash(params ReadOnlySpan<long> items) => Hash<long>(items);

    static long Numbers<T>(string text) where T : IBinaryInteger<T>
    {
        T[] items = [.. text.Select(letter => T.CreateTruncating(letter))], copy = [.. items];
        T x = T.CreateTruncating('X'), y = T.CreateTruncating('9'), z = T.CreateTruncating(',');
        Span<T> span = items;
        copy.AsSpan(copy.Length / 2).Replace(x, y);
        long found = Hash(span.IndexOf(x), span.LastIndexOf(x), span.IndexOfAny(x, y), span.LastIndexOfAny(x, y, z),
            span.IndexOfAnyExcept(x), span.IndexOfAnyInRange(z, y), span.Count(x), span.CommonPrefixLength(copy),
            Math.Sign(span.SequenceCompareTo(copy)), span.SequenceEqual(copy) ? 1 : 0, span.IndexOf(span[(span.Length * 3 / 4)..]));
        span.Reverse();
        span[..(span.Length / 2)].Fill(z);
        return Hash(found, Hash<T>(span), Hash<T>(copy));
    }

    static long Text(string text)
    {
        byte[] utf8 = Encoding.UTF8.GetBytes(text);
        string base64 = Convert.ToBase64String(utf8), hex = Convert.ToHexString(utf8);
        ReadOnlySpan<char> span = text;
        int[] numbers = [1, .. text.Select(letter => letter - 80)];
        return Hash(Hash<byte>(utf8), Hash<char>(Encoding.UTF8.GetString(utf8)), Hash<char>(base64), Hash<char>(hex),
            Hash<byte>(Convert.FromBase64String(base64)), Hash<byte>(Convert.FromHexString(hex)),
            Hash<byte>(Base64Url.DecodeFromUtf8(Base64Url.EncodeToUtf8(utf8))), Hash<char>(Encoding.Latin1.GetString(utf8)),
            Hash<byte>(Encoding.ASCII.GetBytes(text)), Hash<char>(text.ToUpperInvariant()), Hash<char>(text.Replace('a', 'b')),
            text.Split(',', ' ').Length, span.IndexOfAny(Few), span.LastIndexOfAnyExcept(Few), span.IndexOfAny(Wide),
            span.IndexOfAny(Words), utf8.AsSpan().IndexOfAny(Bytes), text.IndexOf("xy", StringComparison.OrdinalIgnoreCase),
            text.Equals(text.ToLowerInvariant(), StringComparison.OrdinalIgnoreCase) ? 1 : 0, Ascii.IsValid(text) ? 1 : 0,
            numbers.Sum(), numbers.Min(), numbers.Max(), new BitArray(utf8).Not().Cast<bool>().Count(bit => bit));
    }

    static void Main()
    {
        var random = new Random(1);
        for (int length = 0; length < 140; length++)
        {
            string letters = length % 3 == 0 ? Alphabet + "é€" : length % 3 == 1 ? Alphabet : new string('a', 60) + Alphabet;
            string text = new(random.GetItems<char>(letters, length));
            Console.WriteLine($"{length} {Numbers<byte>(text)} {Numbers<char>(text)} {Numbers<int>(text)} {Numbers<long>(text)} {Text(text)}");
        }
    }
}
