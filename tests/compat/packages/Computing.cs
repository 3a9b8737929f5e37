using MathNet.Numerics.LinearAlgebra;
using Org.BouncyCastle.Crypto.Parameters;
using Org.BouncyCastle.Security;
using SixLabors.ImageSharp;
using SixLabors.ImageSharp.PixelFormats;
using SixLabors.ImageSharp.Processing;

namespace Drivers;

public static class Computing
{
    static byte[] Data => System.Text.Encoding.UTF8.GetBytes(string.Join("\n", Sample.Orders(500)));

    [Drives("SixLabors.ImageSharp", "flips, crops, resizes; PNG and JPEG round trips")]
    public static void Images()
    {
        using var image = new Image<Rgba32>(96, 64);
        for (int y = 0; y < image.Height; y++)
            for (int x = 0; x < image.Width; x++) image[x, y] = new Rgba32((byte)(x * 2), (byte)(y * 4), (byte)(x + y));
        image.Mutate(it => it.Flip(FlipMode.Vertical).Crop(80, 60).Resize(40, 30, KnownResamplers.NearestNeighbor));
        MemoryStream png = new(), jpeg = new();
        image.SaveAsPng(png);
        image.SaveAsJpeg(jpeg);
        var pixels = new byte[40 * 30 * 4];
        Image.Load<Rgba32>(png.ToArray()).CopyPixelDataTo(pixels);
        Console.WriteLine(Sample.Digest(pixels));
        // JPEG's rounding depends on the processor's vector instructions.
        using var lossy = Image.Load<Rgba32>(jpeg.ToArray());
        Console.WriteLine($"{lossy.Size()} {Math.Abs(lossy[20, 15].G - image[20, 15].G) < 8}");
    }

    [Drives("MathNet.Numerics", "solves, factors, integrates, FFT")]
    public static void Numerics()
    {
        var matrix = Matrix<double>.Build.Dense(40, 40, (i, j) => i == j ? 50 : Math.Sin(i * 40 + j));
        Console.WriteLine(matrix.Solve(Vector<double>.Build.Dense(40, i => i)).Sum().ToString("R"));
        Console.WriteLine($"{matrix.Determinant():R} {matrix.Svd().S[0]:R}");
        Console.WriteLine(MathNet.Numerics.Integrate.OnClosedInterval(x => Math.Exp(-x * x), 0, 3));
        var signal = Enumerable.Range(0, 60).Select(i => new System.Numerics.Complex(i % 7, 0)).ToArray();
        MathNet.Numerics.IntegralTransforms.Fourier.Forward(signal);
        Sample.Show(signal.Take(4));
    }

    [Drives("BouncyCastle.Cryptography", "SHA-3, BLAKE2, AES-GCM, Ed25519")]
    public static void Ciphers()
    {
        foreach (string name in new[] { "SHA3-256", "BLAKE2B-512" }) Console.WriteLine(Sample.Digest(DigestUtilities.CalculateDigest(name, Data)));
        var cipher = CipherUtilities.GetCipher("AES/GCM/NoPadding");
        cipher.Init(true, new AeadParameters(new KeyParameter(Data[..32]), 128, Data[..12]));
        Console.WriteLine(Sample.Digest(cipher.DoFinal(Data)));
        var signer = SignerUtilities.GetSigner("Ed25519");
        signer.Init(true, new Ed25519PrivateKeyParameters(Data[..32]));
        signer.BlockUpdate(Data);
        Console.WriteLine(Sample.Digest(signer.GenerateSignature()));
    }

    [Drives("SharpZipLib", "BZip2 and gzip round trips")]
    public static void Archives()
    {
        MemoryStream bzip = new(), unpacked = new(), gzip = new();
        ICSharpCode.SharpZipLib.BZip2.BZip2.Compress(new MemoryStream(Data), bzip, false, 9);
        ICSharpCode.SharpZipLib.BZip2.BZip2.Decompress(new MemoryStream(bzip.ToArray()), unpacked, false);
        Console.WriteLine($"{Sample.Digest(bzip.ToArray())} {Sample.Digest(unpacked.ToArray())}");
        ICSharpCode.SharpZipLib.GZip.GZip.Compress(new MemoryStream(Data), gzip, false);
        unpacked.SetLength(0);
        ICSharpCode.SharpZipLib.GZip.GZip.Decompress(new MemoryStream(gzip.ToArray()), unpacked, false);
        Console.WriteLine($"{gzip.Length} {Sample.Digest(unpacked.ToArray())}");
    }
}
