using System.Globalization;
using Google.Protobuf;
using Google.Protobuf.Reflection;
using Google.Protobuf.WellKnownTypes;
using MessagePack;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Drivers;

public static class Serializers
{
    [Drives("Newtonsoft.Json", "round trip, JSONPath, `dynamic`, a syntax error")]
    public static void Json()
    {
        string text = JsonConvert.SerializeObject(Sample.Orders(200), new Newtonsoft.Json.Converters.StringEnumConverter());
        Sample.Show(JsonConvert.DeserializeObject<List<Order>>(text));
        Sample.Show(JArray.Parse(text).SelectTokens("$[?(@.Id > 197)].Lines[*].Price"));
        dynamic first = JArray.Parse(text)[0];
        Console.WriteLine((int)first.Lines[1].Quantity + 1);
        try { JObject.Parse("{ \"a\": [1, }"); }
        catch (JsonReaderException error) { Console.WriteLine(error.Message); }
    }

    [Drives("YamlDotNet", "round trip, anchors")]
    public static void Yaml()
    {
        string text = new YamlDotNet.Serialization.SerializerBuilder().Build().Serialize(Sample.Orders(20));
        Console.WriteLine(text);
        var reader = new YamlDotNet.Serialization.DeserializerBuilder().Build();
        Sample.Show(reader.Deserialize<List<Order>>(text));
        var shared = reader.Deserialize<Dictionary<string, Line>>("a: &x {Product: pin, Quantity: 2}\nb: *x");
        Console.WriteLine($"{shared["b"]} {ReferenceEquals(shared["a"], shared["b"])}");
    }

    [Drives("CsvHelper", "writes and reads records through compiled expressions")]
    public static void Csv()
    {
        var text = new StringWriter();
        using (var writer = new CsvHelper.CsvWriter(text, CultureInfo.GetCultureInfo("de-DE"))) writer.WriteRecords(Sample.Orders(100));
        Console.Write(text);
        using var reader = new CsvHelper.CsvReader(new StringReader(text.ToString()), CultureInfo.GetCultureInfo("de-DE"));
        Sample.Show(reader.GetRecords<Order>());
    }

    [Drives("Google.Protobuf", "binary and JSON round trips, descriptors")]
    public static void Protobuf()
    {
        var message = Struct.Parser.ParseJson("""{ "name": "Zoë", "sizes": [1, 2.5, null], "nested": { "on": true } }""");
        Console.WriteLine(Sample.Digest(message.ToByteArray()));
        Console.WriteLine(Any.Pack(message).Unpack<Struct>());
        var file = FileDescriptorProto.Parser.ParseFrom(TypeReflection.Descriptor.SerializedData);
        Console.WriteLine(JsonFormatter.Default.Format(file));
    }

    [Drives("MessagePack", "contractless round trip with emitted formatters, LZ4")]
    public static void Pack()
    {
        var options = MessagePack.Resolvers.ContractlessStandardResolver.Options.WithCompression(MessagePackCompression.Lz4Block);
        byte[] bytes = MessagePackSerializer.Serialize(Sample.Orders(100), options);
        Console.WriteLine(Sample.Digest(bytes));
        Sample.Show(MessagePackSerializer.Deserialize<List<Order>>(bytes, options));
    }

    [Drives("protobuf-net", "round trip with a model compiled at run time")]
    public static void ProtobufNet()
    {
        var model = ProtoBuf.Meta.RuntimeTypeModel.Create();
        model.Add(typeof(Line), false).Add("Product", "Quantity", "Price");
        model.Add(typeof(Order), false).Add("Id", "Customer", "Status", "Placed", "Lines");
        var stream = new MemoryStream();
        model.Serialize(stream, Sample.Order(5));
        Console.WriteLine(Sample.Digest(stream.ToArray()));
        Console.WriteLine(model.DeepClone(Sample.Order(6)));
        Console.WriteLine(model.Compile().DeepClone(Sample.Order(7)));
    }
}
