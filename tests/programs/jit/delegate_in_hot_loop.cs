// Quick code knows the delegate's exact type, and the optimized code that takes the loop over does not.
using System;

long total = 0;
Func<long, long> add = n => total += n;
Func<string, object> variant = (Func<object, string>)(item => item.ToString());
for (int i = 0; i < 100_000; i++) add(variant("text").ToString().Length + i);
Console.WriteLine(total);
