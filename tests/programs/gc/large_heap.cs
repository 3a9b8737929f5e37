// A heap large enough to be marked while the program runs keeps what the program moves around in it, including a
// literal that outlives the dynamic method which stored it.
using System;
using System.Reflection.Emit;

static class Program
{
    const int Spacing = 64; // no two literals share a card

    static void StoreLiteral(string[] literals, int index)
    {
        var method = new DynamicMethod("Store", null, [typeof(string[]), typeof(int)]);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ldarg_1);
        il.Emit(OpCodes.Ldstr, $"literal {index}");
        il.Emit(OpCodes.Stelem_Ref);
        il.Emit(OpCodes.Ret);
        method.CreateDelegate<Action<string[], int>>()(literals, index * Spacing);
    }

    static void Main()
    {
        var random = new Random(1);
        var literals = new string[1000 * Spacing];
        var pages = new int[10_000][];
        for (int i = 0; i < pages.Length; i++) (pages[i] = new int[2000])[0] = i;
        GC.Collect();
        GC.Collect();

        for (int round = 0; round < literals.Length / Spacing; round++)
        {
            StoreLiteral(literals, round);
            for (int i = 0; i < 50; i++)
            {
                int first = random.Next(pages.Length), second = random.Next(pages.Length);
                (pages[first], pages[second]) = (pages[second], (int[])pages[first].Clone());
            }
        }

        long sum = 0;
        foreach (int[] page in pages) sum += page[0];
        int intact = 0;
        for (int i = 0; i < literals.Length / Spacing; i++) intact += literals[i * Spacing] == $"literal {i}" ? 1 : 0;
        Console.WriteLine($"{sum} {intact}");
    }
}
