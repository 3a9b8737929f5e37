using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Cilbridge;

// One exception of a list, whose first is the one that was thrown. They refer to each other by index, and only
// forwards. Each field is serialized by itself, so that one that cannot travel does not take the others with it.
internal sealed class Fault
{
    public string? Assembly;
    public string? Type;
    public string? Message;
    public string? BaseMessage;
    public string? StackTrace;
    public string? HelpLink;
    public int HResult;
    public int Inner; // 0 for none
    public List<(string Key, byte[]? Value, int[]? Exceptions)>? Fields;
    public List<(byte[] Key, byte[] Value)>? Data;
}

// The runtime calls Describe and Rebuild by name.
internal static class Faults
{
    private const int MaxExceptions = 256; // and one more that stands for the rest
    private const int MaxVisits = 1 << 16;
    private const BindingFlags OwnFields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    // As in rpc/failure.h.
    public enum Kind : ushort { Failed, Overloaded, Disconnected, Unimplemented, TimedOut, Cancelled }

    public static byte[] Describe(Exception thrown, out string reason)
    {
        List<Exception> exceptions = [thrown];
        List<Fault> faults = [];
        while (faults.Count < exceptions.Count)
        {
            faults.Add(DescribeOne(exceptions[faults.Count], other => Refer(exceptions, faults.Count + 1, other)));
        }
        reason = $"{faults[0].Type}: {faults[0].Message}";
        return Write(faults);
    }

    public static Exception Rebuild(Kind kind, string message, byte[]? detail, nint contracts)
    {
        if (TryRead(detail, typeof(List<Fault>)) is List<Fault> { Count: > 0 and <= MaxExceptions + 1 } faults
            && faults.TrueForAll(fault => fault?.Message is not null) && !SharesTooMuch(faults))
        {
            var exceptions = new Exception?[faults.Count];
            for (int i = faults.Count - 1; i >= 0; i--)
            {
                exceptions[i] = RebuildOne(faults[i], index => (uint)index < exceptions.Length ? exceptions[index] : null, contracts);
            }
            return exceptions[0]!;
        }
        return kind switch
        {
            Kind.Disconnected => new RemoteConnectionException(message),
            Kind.TimedOut => new TimeoutException(message),
            Kind.Cancelled => new OperationCanceledException(message),
            _ => new RemoteException(message),
        };
    }

    // Message and ToString visit an exception once for each way to it, and those can double at each level.
    private static bool SharesTooMuch(List<Fault> faults)
    {
        long[] visits = new long[faults.Count];
        long VisitsOf(int index) => (uint)index < visits.Length ? visits[index] : 0;

        for (int i = faults.Count - 1; i >= 0; i--)
        {
            List<int> inner = [];
            foreach (var field in faults[i].Fields ?? []) inner.AddRange(field.Exceptions ?? []);
            if (!inner.Contains(faults[i].Inner)) inner.Add(faults[i].Inner);
            long sum = 1;
            foreach (int index in inner) sum += VisitsOf(index);
            if (sum > MaxVisits) return true;
            visits[i] = sum;
        }
        return false;
    }

    private static int Refer(List<Exception> exceptions, int first, Exception? other)
    {
        int index = other is null ? 0 : exceptions.FindIndex(first, known => ReferenceEquals(known, other));
        if (index >= 0)
        {
            return index;
        }
        if (exceptions.Count < MaxExceptions)
        {
            exceptions.Add(other!);
        }
        else if (exceptions.Count == MaxExceptions)
        {
            exceptions.Add(new RemoteException($"the exceptions past the first {MaxExceptions} are left out"));
        }
        return exceptions.Count - 1;
    }

    private static Fault DescribeOne(Exception exception, Func<Exception?, int> refer)
    {
        string? message = Try(() => exception.Message); // first: some overrides fill in the base's on demand
        var fault = new Fault
        {
            Assembly = exception.GetType().Assembly.GetName().Name,
            Type = exception.GetType().ToString(),
            BaseMessage = (string?)BaseField("_message").GetValue(exception),
            StackTrace = Try(() => exception.StackTrace),
            HelpLink = Try(() => exception.HelpLink),
            HResult = exception.HResult,
            Inner = refer(exception.InnerException),
            Fields = [],
            Data = [],
        };
        fault.Message = message ?? fault.BaseMessage ?? "";
        foreach (FieldInfo field in FieldsOf(exception.GetType()))
        {
            fault.Fields.Add(field.GetValue(exception) switch
            {
                Exception one when field.FieldType == typeof(Exception) => (KeyOf(field), null, [refer(one)]),
                Exception[] many => (KeyOf(field), null, Array.ConvertAll(many, each => refer(each))),
                var value => (KeyOf(field), TryWrite(value), null),
            });
        }
        foreach (DictionaryEntry entry in Try(() => exception.Data) ?? new Hashtable())
        {
            if (TryWrite(entry.Key) is { } key && TryWrite(entry.Value) is { } value)
            {
                fault.Data.Add((key, value));
            }
        }
        return fault;
    }

    private static Exception RebuildOne(Fault fault, Func<int, Exception?> built, nint contracts)
    {
        Exception? inner = built(fault.Inner);
        Exception? exception = null;
        if (Native.FindException(contracts, fault.Assembly ?? "", fault.Type ?? "") is { } type)
        {
            // A type may compose its message from a field that has not come. Then it is tried with the finished message
            // and no fields, and given up if even that would show a wrong one.
            exception = MakeBare(type, fault.BaseMessage, inner);
            SetFields(exception, fault, built);
            if (!HasMessage(exception, fault) && !HasMessage(exception = MakeBare(type, fault.Message, inner), fault))
            {
                exception = null;
            }
        }
        exception ??= new RemoteException(fault.Message!, inner, fault.Type);
        exception.HResult = fault.HResult;
        BaseField("_helpURL").SetValue(exception, fault.HelpLink);
        foreach (var (key, value) in fault.Data ?? [])
        {
            Try(() => exception.Data[TryRead(key, typeof(object))!] = TryRead(value, typeof(object)));
        }
        return fault.StackTrace is null ? exception : ExceptionDispatchInfo.SetRemoteStackTrace(exception, fault.StackTrace);
    }

    private static bool HasMessage(Exception exception, Fault fault) => Try(() => exception.Message) == fault.Message;

    private static Exception MakeBare(Type type, string? message, Exception? inner)
    {
        var exception = (Exception)RuntimeHelpers.GetUninitializedObject(type);
        typeof(Exception).GetConstructor([typeof(string), typeof(Exception)])!.Invoke(exception, [message, inner]);
        return exception;
    }

    private static void SetFields(Exception exception, Fault fault, Func<int, Exception?> built)
    {
        foreach (FieldInfo field in FieldsOf(exception.GetType()))
        {
            string key = KeyOf(field);
            var (_, bytes, indexes) = fault.Fields?.Find(sent => sent.Key == key) ?? default;
            object? value = TryRead(bytes, field.FieldType, exception.GetType());
            if (indexes is not null)
            {
                Exception?[] others = Array.FindAll(Array.ConvertAll(indexes, index => built(index)), other => other is not null);
                value = field.FieldType == typeof(Exception) && others.Length == 1 ? others[0] : others;
            }
            if (field.FieldType.IsInstanceOfType(value))
            {
                field.SetValue(exception, value);
            }
        }
    }

    // Those that the type adds to System.Exception.
    private static IEnumerable<FieldInfo> FieldsOf(Type type)
    {
        const FieldAttributes notSerialized = (FieldAttributes)0x80; // ECMA-335 II.23.1.5
        for (; type != typeof(Exception); type = type.BaseType!)
        {
            foreach (FieldInfo field in type.GetFields(OwnFields))
            {
                if ((field.Attributes & notSerialized) == 0 && !field.FieldType.IsPointer)
                {
                    yield return field;
                }
            }
        }
    }

    private static string KeyOf(FieldInfo field) => $"{field.DeclaringType}::{field.Name}";

    private static FieldInfo BaseField(string name) => typeof(Exception).GetField(name, OwnFields)!;

    private static byte[] Write(object? value)
    {
        var stream = new MemoryStream();
        Serializer.Serialize(stream, value);
        return stream.ToArray();
    }

    private static byte[]? TryWrite(object? value) => Try(() => Write(value));

    private static object? TryRead(byte[]? data, Type type, params Type[] allowed) =>
        data is null ? null : Try(() => Serializer.Read(new MemoryStream(data), type, allowed));

    // Reporting one exception must not raise another.
    private static T? Try<T>(Func<T?> attempt) where T : class
    {
        try
        {
            return attempt();
        }
        catch (Exception)
        {
            return null;
        }
    }
}
