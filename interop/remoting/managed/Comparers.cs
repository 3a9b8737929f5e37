using System;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;
using System.Runtime.Serialization;

namespace Cilbridge;

// A collection's comparer travels as null if it is the default, as a string if it is the framework's, and otherwise as
// the object that it is.
internal static class Comparers
{
    private const string Ordinal = "Ordinal";
    private const string OrdinalIgnoreCase = "OrdinalIgnoreCase";
    private const string Reference = "Reference";
    private const string Culture = "Culture"; // then its options and its name, after colons

    public static object? Describe(object? comparer, object? standard) => comparer switch
    {
        _ when ReferenceEquals(comparer, standard) => null,
        ReferenceEqualityComparer => Reference,
        StringComparer known when StringComparer.IsWellKnownOrdinalComparer(known, out bool ignoresCase) =>
            ignoresCase ? OrdinalIgnoreCase : Ordinal,
        StringComparer known when StringComparer.IsWellKnownCultureAwareComparer(known, out var culture, out var options) =>
            $"{Culture}:{(int)options}:{culture.Name}",
        _ => comparer,
    };

    public static T? Find<T>(object? described) where T : class
    {
        object? comparer = described switch
        {
            Ordinal => StringComparer.Ordinal,
            OrdinalIgnoreCase => StringComparer.OrdinalIgnoreCase,
            Reference => ReferenceEqualityComparer.Instance,
            string text when text.Split(':') is [Culture, var options, var name] =>
                CompareInfo.GetCompareInfo(name).GetStringComparer((CompareOptions)int.Parse(options, CultureInfo.InvariantCulture)),
            _ => described,
        };
        return comparer is null or T ? (T?)comparer : throw new SerializationException($"{comparer.GetType()} is not a {typeof(T)}");
    }

    // Some collections tell only their subclasses.
    public static object? Protected<T>(T collection, string property) =>
        typeof(T).GetProperty(property, BindingFlags.Instance | BindingFlags.NonPublic)!.GetValue(collection);
}
