// Division by a constant, which becomes a multiplication or a shift, agrees with division by a variable.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static (T, T) Divide<T>(T x, T y) where T : IBinaryInteger<T> => (x / y, x % y);

    static IEnumerable<T> Centres<T>(T divisor) where T : IBinaryInteger<T>, IMinMaxValue<T>
    {
        foreach (T edge in new[] { T.Zero, divisor, T.MinValue, T.MaxValue }) yield return edge;
        for (ulong seed = 1, i = 0; i < 60; i++)
        {
            seed = seed * 6364136223846793005 + 1442695040888963407;
            yield return T.CreateTruncating(seed) >> (int)i;
        }
    }

    static void Check<T>(T divisor, Func<T, (T, T)> byConstant) where T : IBinaryInteger<T>, IMinMaxValue<T>
    {
        int wrong = 0;
        T sum = T.Zero;
        foreach (T centre in Centres(divisor))
        {
            T multiple = centre - Divide(centre, divisor).Item2;
            foreach (T x in new[] { centre, centre - T.One, multiple - T.One, multiple, multiple + T.One })
            {
                (T quotient, T remainder) = byConstant(x);
                if ((quotient, remainder) != Divide(x, divisor)) wrong++;
                sum += quotient ^ remainder;
            }
        }
        Console.WriteLine($"{typeof(T).Name} {divisor}: {wrong} wrong, sum {sum}");
    }

    static void Main()
    {
        Check<int>(1, x => (x / 1, x % 1));
        Check<int>(2, x => (x / 2, x % 2));
        Check<int>(3, x => (x / 3, x % 3));
        Check<int>(5, x => (x / 5, x % 5));
        Check<int>(6, x => (x / 6, x % 6));
        Check<int>(7, x => (x / 7, x % 7));
        Check<int>(9, x => (x / 9, x % 9));
        Check<int>(10, x => (x / 10, x % 10));
        Check<int>(11, x => (x / 11, x % 11));
        Check<int>(13, x => (x / 13, x % 13));
        Check<int>(25, x => (x / 25, x % 25));
        Check<int>(60, x => (x / 60, x % 60));
        Check<int>(64, x => (x / 64, x % 64));
        Check<int>(100, x => (x / 100, x % 100));
        Check<int>(641, x => (x / 641, x % 641));
        Check<int>(1000, x => (x / 1000, x % 1000));
        Check<int>(65537, x => (x / 65537, x % 65537));
        Check<int>(1000000007, x => (x / 1000000007, x % 1000000007));
        Check<int>(0x40000000, x => (x / 0x40000000, x % 0x40000000));
        Check<int>(int.MaxValue, x => (x / int.MaxValue, x % int.MaxValue));
        Check<int>(-2, x => (x / -2, x % -2));
        Check<int>(-3, x => (x / -3, x % -3));
        Check<int>(-7, x => (x / -7, x % -7));
        Check<int>(-8, x => (x / -8, x % -8));
        Check<int>(-1000, x => (x / -1000, x % -1000));
        Check<int>(int.MinValue, x => (x / int.MinValue, x % int.MinValue));

        Check<uint>(1, x => (x / 1, x % 1));
        Check<uint>(2, x => (x / 2, x % 2));
        Check<uint>(3, x => (x / 3, x % 3));
        Check<uint>(5, x => (x / 5, x % 5));
        Check<uint>(7, x => (x / 7, x % 7));
        Check<uint>(10, x => (x / 10, x % 10));
        Check<uint>(14, x => (x / 14, x % 14));
        Check<uint>(19, x => (x / 19, x % 19));
        Check<uint>(28, x => (x / 28, x % 28));
        Check<uint>(100, x => (x / 100, x % 100));
        Check<uint>(641, x => (x / 641, x % 641));
        Check<uint>(1000000000, x => (x / 1000000000, x % 1000000000));
        Check<uint>(0x7fffffff, x => (x / 0x7fffffff, x % 0x7fffffff));
        Check<uint>(0x80000000, x => (x / 0x80000000, x % 0x80000000));
        Check<uint>(0x80000001, x => (x / 0x80000001, x % 0x80000001));
        Check<uint>(0xfffffffe, x => (x / 0xfffffffe, x % 0xfffffffe));
        Check<uint>(uint.MaxValue, x => (x / uint.MaxValue, x % uint.MaxValue));

        Check<long>(1, x => (x / 1, x % 1));
        Check<long>(2, x => (x / 2, x % 2));
        Check<long>(3, x => (x / 3, x % 3));
        Check<long>(5, x => (x / 5, x % 5));
        Check<long>(7, x => (x / 7, x % 7));
        Check<long>(10, x => (x / 10, x % 10));
        Check<long>(15, x => (x / 15, x % 15));
        Check<long>(1000, x => (x / 1000, x % 1000));
        Check<long>(10000000, x => (x / 10000000, x % 10000000));
        Check<long>(864000000000, x => (x / 864000000000, x % 864000000000));
        Check<long>(0x80000000, x => (x / 0x80000000, x % 0x80000000));
        Check<long>(0x100000000, x => (x / 0x100000000, x % 0x100000000));
        Check<long>(0x100000001, x => (x / 0x100000001, x % 0x100000001));
        Check<long>(long.MaxValue, x => (x / long.MaxValue, x % long.MaxValue));
        Check<long>(-2, x => (x / -2, x % -2));
        Check<long>(-3, x => (x / -3, x % -3));
        Check<long>(-7, x => (x / -7, x % -7));
        Check<long>(-0x100000000, x => (x / -0x100000000, x % -0x100000000));
        Check<long>(long.MinValue, x => (x / long.MinValue, x % long.MinValue));

        Check<ulong>(1, x => (x / 1, x % 1));
        Check<ulong>(2, x => (x / 2, x % 2));
        Check<ulong>(3, x => (x / 3, x % 3));
        Check<ulong>(5, x => (x / 5, x % 5));
        Check<ulong>(7, x => (x / 7, x % 7));
        Check<ulong>(10, x => (x / 10, x % 10));
        Check<ulong>(14, x => (x / 14, x % 14));
        Check<ulong>(25, x => (x / 25, x % 25));
        Check<ulong>(1000000000, x => (x / 1000000000, x % 1000000000));
        Check<ulong>(0xffffffff, x => (x / 0xffffffff, x % 0xffffffff));
        Check<ulong>(0x100000000, x => (x / 0x100000000, x % 0x100000000));
        Check<ulong>(0x7fffffffffffffff, x => (x / 0x7fffffffffffffff, x % 0x7fffffffffffffff));
        Check<ulong>(0x8000000000000000, x => (x / 0x8000000000000000, x % 0x8000000000000000));
        Check<ulong>(0x8000000000000001, x => (x / 0x8000000000000001, x % 0x8000000000000001));
        Check<ulong>(10000000000000000000, x => (x / 10000000000000000000, x % 10000000000000000000));
        Check<ulong>(ulong.MaxValue, x => (x / ulong.MaxValue, x % ulong.MaxValue));
    }
}
