// Optimized code allocates short strings in line. Each ends in a zero and keeps clear of its neighbours.
using System;
using System.Collections.Generic;
using System.Linq;

var kept = new List<string>();
foreach (int length in Enumerable.Range(1, 20).Concat([65535, 65536, 65537, 1 << 21]))
    kept.Add(string.Create(length, 'x', (span, letter) => span.Fill(letter)));
GC.Collect();
foreach (string text in kept)
    unsafe { fixed (char* first = text) Console.WriteLine($"{text.Length} {text.Count('x')} {(int)first[text.Length]}"); }

try { Console.WriteLine(new string('x', int.MaxValue).Length); }
catch (OutOfMemoryException) { Console.WriteLine("too long"); }
