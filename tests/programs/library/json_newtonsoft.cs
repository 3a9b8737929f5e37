// Newtonsoft.Json: contracts, type names, callbacks, converters, LINQ to JSON and dynamic access.
using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;
using System.Runtime.Serialization;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Serialization;

[Flags] enum Rights { None = 0, [EnumMember(Value = "r")] Read = 1, Write = 2 }
abstract class Entry { public string Name { get; set; } public Folder Parent { get; set; } }
class Folder : Entry { public List<Entry> Children { get; } = new(); }

class Document : Entry
{
    [JsonProperty("bytes")] long size;
    [DefaultValue(1)] public int Revision { get; set; } = 1;
    [JsonConverter(typeof(StringEnumConverter))] public Rights Rights { get; set; }
    public DateTime? Saved { get; set; }
    [JsonIgnore] public string Summary { get; private set; }
    public Document Sized(long bytes) { size = bytes; return this; }
    [OnDeserialized] void Loaded(StreamingContext context) => Summary = $"{Name} {size} r{Revision} {Rights} {Saved:O}";
}

readonly struct Money
{
    [JsonConstructor] public Money(decimal amount, string currency) => (Amount, Currency) = (amount, currency);
    public decimal Amount { get; }
    public string Currency { get; }
}

static class Program
{
    static void Main()
    {
        var root = new Folder { Name = "root" };
        root.Children.Add(new Document
        {
            Name = "a\"b", Parent = root, Rights = Rights.Read | Rights.Write,
            Saved = new DateTime(2020, 1, 2, 3, 4, 5, DateTimeKind.Utc)
        }.Sized(1L << 35));
        root.Children.Add(new Folder { Name = "empty", Parent = root });
        var settings = new JsonSerializerSettings
        {
            TypeNameHandling = TypeNameHandling.Auto, PreserveReferencesHandling = PreserveReferencesHandling.Objects,
            DefaultValueHandling = DefaultValueHandling.Ignore, ContractResolver = new CamelCasePropertyNamesContractResolver(),
        };
        string json = JsonConvert.SerializeObject(root, settings);
        Console.WriteLine(json);
        var back = JsonConvert.DeserializeObject<Folder>(json, settings);
        Console.WriteLine($"{((Document)back.Children[0]).Summary} {back.Children[1].GetType()} {back.Children[1].Parent == back}");

        var prices = JsonConvert.DeserializeObject<SortedDictionary<string,
            Money?[]>>("{b:[{amount:1.50,currency:'EUR'},null],a:[]}");
        Console.WriteLine(JsonConvert.SerializeObject(new { prices, grid = new[,] { { 1, 2 }, { 3, 4 } }, pair = (1, "x") }));

        JObject shop = JObject.Parse(
            "{items:[{id:1,price:9.5,tags:['a']},{id:2,price:20},{id:3,price:31.25}],big:123456789012345678901234567890}");
        shop.Merge(JObject.FromObject(new { owner = new { name = "Zed" } }));
        Console.WriteLine($"{string.Join(",", shop.SelectTokens("$.items[?(@.price > 10)].id"))} " +
            $"{shop["items"].Sum(i => (decimal)i["price"])} {((JValue)shop["big"]).Value.GetType()}");
        dynamic d = shop;
        d.owner.age = d.items[1].price + 22;
        Console.WriteLine((string)d.owner.ToString());
        try { JsonConvert.DeserializeObject<Document>("{\"Revision\":\"many\"}"); }
        catch (JsonReaderException e) { Console.WriteLine(e.Message); }
    }
}
