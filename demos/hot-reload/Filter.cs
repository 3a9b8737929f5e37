using System;
using System.Linq;

namespace Plugin;

public sealed class Filter(int linesSoFar)
{
    private static int starts; // each load has its own

    public event Action<string>? Logged;

    public int Lines { get; private set; } = linesSoFar;

    public void Start() => Logged?.Invoke($"start {++starts} of this copy, after {Lines} lines");

    public string Apply(string line) => $"{++Lines}: {line.ToUpperInvariant()}";
}
