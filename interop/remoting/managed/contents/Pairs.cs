using System.Collections.Generic;

namespace Cilbridge;

internal static class Pairs
{
    // A key that comes twice throws.
    public static T Fill<T, K, V>(T dictionary, KeyValuePair<K, V>[] pairs) where T : IDictionary<K, V>
    {
        foreach (var (key, value) in pairs)
        {
            dictionary.Add(key, value);
        }
        return dictionary;
    }
}
