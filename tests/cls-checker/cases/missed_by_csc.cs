// expect: 11 Lib.Api.Keys; 38 Lib.Api.Swap; 11 Lib.Extras.get_IsOdd; 34 Lib.Api.Boxed; 34 Lib.Api.Named; 34 Lib.Api.Masked
using System;
using System.Collections.Generic;
using System.ComponentModel;

[assembly: CLSCompliant(true)]

namespace Lib;

[CLSCompliant(false)] public enum Mask : ulong { All = 1 }
public class LimitAttribute : Attribute { [CLSCompliant(false)] public uint Most; }

public class Api
{
    public Dictionary<uint, int>.KeyCollection Keys;
    public void Swap<T>(T item) { }
    public void Swap<U>(ref U item) { }
    [DefaultValue((object)1u)] public int Boxed;
    [Limit(Most = 3)] public int Named;
    [DefaultValue(Mask.All)] public int Masked;
}

public static class Extras
{
    extension(uint number)
    {
        public bool IsOdd => number % 2 == 1;
    }
}
