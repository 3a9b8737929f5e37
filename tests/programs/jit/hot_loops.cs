// Loops that run long enough to move to optimized code midway, with every kind of state live in the frame.
using System;
using System.Runtime.CompilerServices;

record struct State(long Sum, string Name, double Real, int[] Cells);

static unsafe class Program
{
    const int Rounds = 300_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Bump(ref int value) => value++;

    static State InsideTryFinally(int a, int b, int c, int d, int e, int f, int onStack, State state)
    {
        int counted = 0;
        int* pointer = &counted;
        ref int cell = ref state.Cells[1];
        try
        {
            for (int i = 0; i < Rounds; i++)
            {
                try { Bump(ref counted); cell += i & 3; state.Sum += *pointer; state.Real += 0.5; onStack++; }
                finally { *pointer += i & 1; }
                if (i % 100_000 == 99_999) GC.Collect();
            }
        }
        finally { Console.WriteLine($"{counted} {cell} {onStack} {a + b + c + d + e + f}"); }
        return state;
    }

    static long LeavesByException()
    {
        long sum = 0;
        try
        {
            for (int i = Rounds; ; i--) sum += Rounds / i;
        }
        catch (DivideByZeroException) when (sum > 0)
        {
            for (int i = 0; i < Rounds; i++) sum ^= i * 7;
        }
        return sum;
    }

    static long Nested()
    {
        Span<int> counts = stackalloc int[4];
        long sum = 0;
        for (int outer = 0; outer < 3; outer++)
        {
            for (int inner = 0; inner < Rounds; inner++) counts[inner * outer & 3]++;
            foreach (int count in counts) sum = sum * 3 + count;
        }
        return sum;
    }

    static int Pinned(byte[] bytes)
    {
        fixed (byte* start = bytes)
        {
            for (int i = 0; i < Rounds; i++)
            {
                start[i % 7]++;
                if (i == Rounds - 50) GC.Collect();
            }
        }
        return bytes[0] + bytes[6];
    }

    static void Main()
    {
        State state = InsideTryFinally(1, 2, 3, 4, 5, 6, 7, new State(1, new string('s', 3), 0, new int[2]));
        Console.WriteLine($"{state.Sum} {state.Name} {state.Real} {state.Cells[1]}");
        Console.WriteLine($"{LeavesByException()} {Nested()} {Pinned(new byte[7])}");
    }
}
