using Dapper;
using LibGit2Sharp;
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;
using NSec.Cryptography;
using SkiaSharp;

namespace Drivers;

public static class Native
{
    static SqliteConnection OpenDatabase()
    {
        var connection = new SqliteConnection("Data Source=:memory:");
        connection.Open();
        return connection;
    }

    [Drives("Microsoft.Data.Sqlite", "native: queries, and a function, aggregate and collation that SQLite calls back")]
    public static void Sqlite()
    {
        using var connection = OpenDatabase();
        connection.CreateFunction("twice", (string text) => text + text);
        connection.CreateAggregate("product", 1L, (long total, long next) => total * next);
        connection.CreateCollation("backwards", (a, b) => string.CompareOrdinal(b, a));
        using var command = connection.CreateCommand();
        command.CommandText = """
            create table t(name, n); insert into t values ('é', 2), ('b', 3), ('b', 7), ($name, 5);
            select twice(name), product(n) from t group by name order by name collate backwards
            """;
        command.Parameters.AddWithValue("$name", "李");
        using (var rows = command.ExecuteReader())
            while (rows.Read()) Console.WriteLine($"{rows.GetString(0)} {rows.GetInt64(1)}");
        try { new SqliteCommand("select * from missing", connection).ExecuteScalar(); }
        catch (SqliteException error) { Console.WriteLine(error.Message); }
    }

    [Drives("Dapper", "maps parameters and rows through emitted IL")]
    public static void Rows()
    {
        using var connection = OpenDatabase();
        connection.Execute("create table lines(Product text, Quantity integer, Price real)");
        connection.Execute("insert into lines values (@Product, @Quantity, @Price)", Sample.Orders(50).SelectMany(order => order.Lines));
        Sample.Show(connection.Query<Line>("select * from lines where Quantity in @wanted", new { wanted = new[] { 3, 4 } }));
        foreach (var row in connection.Query("select Product, sum(Quantity) as Total from lines group by 1")) Console.WriteLine($"{row.Product} {row.Total}");
    }

    class Shop(SqliteConnection connection) : DbContext
    {
        public DbSet<Order> Orders { get; set; }

        protected override void OnConfiguring(DbContextOptionsBuilder options) => options.UseSqlite(connection);
        protected override void OnModelCreating(ModelBuilder model) => model.Entity<Line>().Property<int>("Id");
    }

    [Drives("Microsoft.EntityFrameworkCore.Sqlite", "builds a model, saves a graph, translates LINQ to SQL")]
    public static async Task Entities()
    {
        using var connection = OpenDatabase();
        using var shop = new Shop(connection);
        shop.Database.EnsureCreated();
        shop.AddRange(Sample.Orders(10));
        Console.WriteLine(await shop.SaveChangesAsync());
        var query = shop.Orders.AsNoTracking().Include(order => order.Lines).Where(order => order.Lines.Sum(line => line.Quantity) > 14);
        Console.WriteLine(query.ToQueryString());
        Sample.Show(await query.ToListAsync());
    }

    [Drives("SkiaSharp", "native: draws with a gradient, encodes a PNG into a managed stream")]
    public static void Drawing()
    {
        using var surface = SKSurface.Create(new SKImageInfo(128, 96));
        using var shader = SKShader.CreateLinearGradient(new(0, 0), new(128, 96), [SKColors.Red, SKColors.Blue], SKShaderTileMode.Clamp);
        using var paint = new SKPaint { Shader = shader, IsAntialias = true };
        surface.Canvas.RotateDegrees(10);
        surface.Canvas.DrawRoundRect(new SKRect(20, 5, 110, 60), 9, 9, paint);
        Console.WriteLine(surface.Canvas.TotalMatrix.MapPoint(3, 4));
        var png = new MemoryStream();
        using (var pixels = surface.PeekPixels()) pixels.Encode(png, SKEncodedImageFormat.Png, 100);
        Console.WriteLine(Sample.Digest(png.ToArray()));
        using var decoded = SKBitmap.Decode(new MemoryStream(png.ToArray()));
        Console.WriteLine(decoded.GetPixel(60, 40));
    }

    [Drives("LibGit2Sharp", "native: commits and diffs, through custom marshallers and callbacks")]
    public static void Git()
    {
        using var repository = new Repository(Repository.Init("repository"));
        var author = new Signature("Zoë", "zoe@example.org", DateTimeOffset.UnixEpoch.AddYears(50));
        foreach (string text in new[] { "one\ntwo\n", "one\nthree\n" })
        {
            File.WriteAllText("repository/notes.txt", text);
            Commands.Stage(repository, "*");
            Console.WriteLine(repository.Commit("Take notes", author, author).Sha);
        }
        Commit tip = repository.Head.Tip;
        Console.WriteLine(repository.Diff.Compare<Patch>(tip.Parents.Single().Tree, tip.Tree).Content);
    }

    [Drives("NSec.Cryptography", "native: libsodium's signatures and authenticated encryption")]
    public static void Sodium()
    {
        byte[] seed = [.. Enumerable.Range(1, 32).Select(i => (byte)i)];
        using var signing = Key.Import(SignatureAlgorithm.Ed25519, seed, KeyBlobFormat.RawPrivateKey);
        byte[] signature = SignatureAlgorithm.Ed25519.Sign(signing, "message"u8);
        Console.WriteLine($"{Sample.Digest(signature)} {SignatureAlgorithm.Ed25519.Verify(signing.PublicKey, "message"u8, signature)}");
        using var secret = Key.Import(AeadAlgorithm.ChaCha20Poly1305, seed, KeyBlobFormat.RawSymmetricKey);
        Console.WriteLine(Sample.Digest(AeadAlgorithm.ChaCha20Poly1305.Encrypt(secret, seed[..12], "header"u8, "message"u8)));
    }
}
