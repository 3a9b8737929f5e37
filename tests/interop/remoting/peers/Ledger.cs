// One component in three versions: as it is, with OLD, and with RETYPED.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.Serialization;
using Cilbridge;

namespace Books;

public struct Money
{
#if !OLD
    public string Currency;
#endif
    public long Cents;
}

public class Entry
{
#if OLD
    public bool Audited = true;
    public string Memo;
    public Money Amount;
    public Entry Reverses;
#else
    public Entry Reverses;
    public Money Amount;
    public DateOnly Day = new(2024, 2, 29);
#if RETYPED
    public char[] Memo;
#else
    public string Memo { get; set; }
#endif
#endif

    public override string ToString() => $"{Memo} {Amount.Cents} reverses {(Reverses == this ? "itself" : "nothing")}";
}

public interface ILedger
{
#if !OLD
    int Newer();
#endif
    Entry Double(Entry entry);
}

public class Ledger : ILedger
{
    public int Newer() => 1;

    public Entry Double(Entry entry)
    {
        entry.Amount.Cents *= 2;
        return entry;
    }

    static void Main(string[] arguments)
    {
        var entry = new Entry { Amount = new() { Cents = 250 } };
        entry.Reverses = entry;
#if !RETYPED
        entry.Memo = "tea";
#endif
        try
        {
            if (arguments[0] == "call") Console.WriteLine(Remote.Connect<ILedger>(arguments[1]).Double(entry));
            if (arguments[0] == "read") Console.WriteLine(Serializer.Deserialize<Dictionary<string, Entry>>(File.OpenRead(arguments[1]))["first"]);
            if (arguments[0] != "write") return;
            using var file = File.Create(arguments[1]);
            Serializer.Serialize(file, new Dictionary<string, Entry>(StringComparer.OrdinalIgnoreCase) { ["First"] = entry });
        }
        catch (Exception e) when (e is SerializationException or RemoteException)
        {
            Console.WriteLine(e.Message);
        }
    }
}
