// FieldInfo's access through a TypedReference, and the GUIDs of generic types.
using System;
using System.Collections.Generic;
using System.Reflection;

static unsafe class Program
{
    struct Values
    {
        public int Number;
        public int? Optional;
        public int* Address;
        public string Text;
    }

    sealed class Holder
    {
        public int Number = 7;
    }

    static void Show(Func<object> attempt)
    {
        try { Console.WriteLine(attempt()); }
        catch (Exception exception) { Console.WriteLine(exception.GetType().Name); }
    }

    static void Set(string field, object value) => Show(() =>
    {
        var values = new Values { Optional = 1 };
        typeof(Values).GetField(field).SetValueDirect(__makeref(values), value);
        return (values.Number, values.Optional, (long)values.Address, values.Text);
    });

    static void Get<T>(T variable) => Show(() => typeof(Holder).GetField("Number").GetValueDirect(__makeref(variable)));

    static void Main()
    {
        foreach (object value in new object[] { 4, (short)4, 4L, "4" }) Set("Number", value);
        Set("Optional", 4);
        Set("Optional", null);
        Set("Address", Pointer.Box((void*)8, typeof(int*)));
        Set("Text", "four");
        Set("Text", 4);
        Get(new Holder());
        Get<object>(new Holder());
        Get<Holder>(null);
        Get(5L);

        foreach (Type type in new[] { typeof(int?), typeof(List<>), typeof(List<int>.Enumerator) }) Show(() => type.GUID);
    }
}
