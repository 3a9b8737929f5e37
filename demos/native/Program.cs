// SQLite calls a C# function, which calls zlib, which calls C# for its memory.
using System.Text;

Console.WriteLine($"SQLite {Database.sqlite3_libversion()}, zlib {Zlib.zlibVersion()}");

using Database database = Database.OpenInMemory();
database.Define("deflated_size", text => Zlib.Compress(Encoding.UTF8.GetBytes(text)).Length);
database.Run("""
    create table texts (name, body);
    with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 1000)
    insert into texts
        select 'one word', group_concat('again') from numbers union all
        select 'counting', group_concat(n) from numbers union all
        select 'squares', group_concat(n * n) from numbers;
    """);
database.Run("select name, length(body), deflated_size(body) from texts order by 3",
    row => Console.WriteLine($"{row[0],-10}{row[1],5} bytes deflate to {row[2]}"));

Console.WriteLine($"zlib asked C# for memory {Zlib.Allocations} times");
