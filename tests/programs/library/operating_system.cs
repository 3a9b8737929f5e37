// Child processes, signals, mapped and watched files, cryptography, compression and cultures.
using System;
using System.Diagnostics;
using System.Formats.Tar;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.IO.MemoryMappedFiles;
using System.Linq;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;
using System.Threading;

static class Program
{
    [DllImport("libc")] static extern int kill(int process, int signal);

    static readonly byte[] Data = Encoding.UTF8.GetBytes(string.Join(",", Enumerable.Range(0, 2000)));

    static void Processes()
    {
        Environment.SetEnvironmentVariable("GREETING", "héllo");
        using var child = Process.Start(new ProcessStartInfo("sh", ["-c", "echo $GREETING; exit 3"]) { RedirectStandardOutput = true });
        Console.Write(child.StandardOutput.ReadToEnd());
        child.WaitForExit();
        Console.WriteLine(child.ExitCode);
        try { Process.Start("/no/such/program"); }
        catch (System.ComponentModel.Win32Exception error) { Console.WriteLine(error.NativeErrorCode); }
    }

    static void Signals()
    {
        const int Terminate = 15;
        using var arrived = new SemaphoreSlim(0);
        using var registration = PosixSignalRegistration.Create(PosixSignal.SIGTERM, context =>
        {
            context.Cancel = true;
            Console.WriteLine(context.Signal);
            arrived.Release();
        });
        kill(Environment.ProcessId, Terminate);
        arrived.Wait();
    }

    static void Files(string folder)
    {
        using var created = new ManualResetEventSlim();
        using var watcher = new FileSystemWatcher(folder, "*.bin") { EnableRaisingEvents = true };
        watcher.Created += (_, _) => created.Set();
        string path = Path.Combine(folder, "mapped.bin");
        using (var file = MemoryMappedFile.CreateFromFile(path, FileMode.CreateNew, null, 64))
        using (var view = file.CreateViewAccessor()) view.Write(8, 1.5m);
        created.Wait();
        Console.WriteLine(Convert.ToHexString(File.ReadAllBytes(path), 8, 16));

        MemoryStream zip = new(), tar = new();
        ZipFile.CreateFromDirectory(folder, zip);
        Console.WriteLine(new ZipArchive(zip).Entries.Single().Crc32);
        TarFile.CreateFromDirectory(folder, tar, false);
        Console.WriteLine(new TarReader(new MemoryStream(tar.ToArray())).GetNextEntry().Name);
    }

    static void Compression()
    {
        var packed = new MemoryStream();
        using (var brotli = new BrotliStream(packed, CompressionLevel.Optimal, true))
        using (var gzip = new GZipStream(brotli, CompressionLevel.Fastest)) gzip.Write(Data);
        packed.Position = 0;
        string text = new StreamReader(new GZipStream(new BrotliStream(packed, CompressionMode.Decompress), CompressionMode.Decompress)).ReadToEnd();
        Console.WriteLine($"{packed.Length} {text.Length}");
    }

    static void Cryptography()
    {
        byte[] key = Rfc2898DeriveBytes.Pbkdf2("password", Data[..16], 100, HashAlgorithmName.SHA512, 32);
        using var aes = Aes.Create();
        aes.Key = key;
        Console.WriteLine(Convert.ToBase64String(HMACSHA256.HashData(key, aes.EncryptCbc(Data, key[..16]))));
        try { new AesGcm(key, 16).Decrypt(key[..12], Data, key[..16], new byte[Data.Length]); }
        catch (CryptographicException error) { Console.WriteLine(error.GetType()); }
        using RSA rsa = RSA.Create(1024), copy = RSA.Create();
        copy.ImportFromPem(rsa.ExportPkcs8PrivateKeyPem());
        byte[] signature = rsa.SignData(Data, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
        Console.WriteLine(copy.VerifyData(Data, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
    }

    static void Cultures()
    {
        foreach (CultureInfo culture in new[] { "sv-SE", "tr-TR", "th-TH", "ar-SA" }.Select(CultureInfo.GetCultureInfo))
        {
            var sorted = new[] { "z", "ä", "I", "ı" }.Order(StringComparer.Create(culture, false));
            Console.WriteLine(string.Create(culture, $"{-1234.5:C} {new DateTime(2024, 2, 29):D} {"i".ToUpper(culture)} {string.Concat(sorted)}"));
        }
        Console.WriteLine($"{new IdnMapping().GetAscii("bücher.example")} {"e\u0301".Normalize().Length}");
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        Console.WriteLine(Convert.ToHexString(Encoding.GetEncoding("shift_jis").GetBytes("日本")));
    }

    static void Main()
    {
        Processes();
        Signals();
        DirectoryInfo folder = Directory.CreateTempSubdirectory();
        Files(folder.FullName);
        folder.Delete(true);
        Compression();
        Cryptography();
        Cultures();
    }
}
