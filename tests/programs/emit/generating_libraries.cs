// The parts of the framework that emit assemblies of their own.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq.Expressions;
using System.Reflection;
using System.Xml;
using System.Xml.Serialization;
using System.Xml.Xsl;

public enum Priority { Low, [XmlEnum("urgent")] High }

public class Line { [XmlAttribute] public int Count; [XmlText] public string Name; }

public class Order
{
    public Priority Priority { get; set; }
    public decimal? Total { get; set; }
    public List<Line> Lines { get; set; } = [new Line { Count = 1, Name = "catalogue" }];
}

interface IHidden<T> { event Action Changed; T this[int index] { get; } U Convert<U>(ref T value) where U : struct; }

class Recorder : DispatchProxy
{
    protected override object Invoke(MethodInfo method, object[] arguments)
    {
        Console.WriteLine(method);
        if (method.IsGenericMethod) arguments[0] = "changed";
        return method.ReturnType == typeof(string) ? "item" : method.ReturnType == typeof(int) ? 7 : null;
    }
}

static class Program
{
    const string Stylesheet = """
        <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
          <xsl:output method="text"/>
          <xsl:template match="/"><xsl:for-each select="//Line"><xsl:sort select="."/>
            <xsl:value-of select="concat(., '*', @Count * 2, ';')"/></xsl:for-each></xsl:template>
        </xsl:stylesheet>
        """;

    static void Main()
    {
        var serializer = new XmlSerializer(typeof(Order));
        var text = new StringWriter();
        serializer.Serialize(text, new Order { Priority = Priority.High, Lines = { new Line { Count = 3, Name = "bolt" } } });
        Console.WriteLine(text);
        // Only the generated reader appends to a list that is already filled.
        Console.WriteLine(((Order)serializer.Deserialize(new StringReader(text.ToString()))).Lines.Count);

        var transform = new XslCompiledTransform();
        transform.Load(XmlReader.Create(new StringReader(Stylesheet)));
        transform.Transform(XmlReader.Create(new StringReader(text.ToString())), null, Console.Out);
        Console.WriteLine();

        IHidden<string> proxy = DispatchProxy.Create<IHidden<string>, Recorder>();
        string value = proxy[1];
        proxy.Changed += () => { };
        Console.WriteLine($"{value} {proxy.Convert<int>(ref value)} {value}");

        // A by-reference parameter needs a delegate type of its own.
        ParameterExpression counter = Expression.Parameter(typeof(int).MakeByRefType());
        object[] arguments = [41];
        Expression.Lambda(Expression.PreIncrementAssign(counter), counter).Compile().DynamicInvoke(arguments);
        Console.WriteLine(arguments[0]);
    }
}
