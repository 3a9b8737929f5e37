// A handler sees each variable as it was at the instruction that threw, and what it changes stays changed.
using System;

static class Program
{
    static bool Note(string text)
    {
        Console.Write(text + " ");
        return true;
    }

    static void Steps(int[] array, int divisor, string text, int argument)
    {
        int step = 0;
        double real = 0.5;
        (long Count, string Name) pair = (0, "none");
        try
        {
            try
            {
                step = 1; argument++;
                array[1] = step;
                step = 2; real *= 3; pair.Count = 2;
                step = 30 / divisor;
                pair.Name = "named";
                step += text.Length;
                step = checked(step * argument);
            }
            finally
            {
                Note($"finally {step} {real}");
                real += 100;
            }
        }
        catch (Exception e) when (Note($"filter {step} {real} {pair}") && ++pair.Count > 0)
        {
            Note($"{e.GetType().Name} {step} {real} {pair} {argument}");
            step = -step;
        }
        Console.WriteLine($"after {step} {real} {pair} {argument}");
    }

    static int Retry(int[] values)
    {
        int sum = 0, failures = 0;
        for (int i = -2; i < 6; i++)
        {
            try { sum++; sum += 60 / values[i]; if (sum > 90) break; }
            catch (IndexOutOfRangeException) { failures++; continue; }
            catch (DivideByZeroException) { failures += 10; }
            finally { sum += i; }
        }
        return sum * 100 + failures;
    }

    static int ReturnsBeforeFinally(int value)
    {
        try { return value; }
        finally { value++; Note($"{value}"); }
    }

    static void Main()
    {
        Steps(null, 1, "", 1);
        Steps(new int[1], 1, "", 1);
        Steps(new int[2], 0, "", 1);
        Steps(new int[2], 1, null, 1);
        Steps(new int[2], 1, "abc", 1 << 30);
        Steps(new int[2], 1, "abc", 1);
        Console.WriteLine($"{Retry([3, 0, 2])} {Retry([1, 1, 1])} {ReturnsBeforeFinally(5)}");
    }
}
