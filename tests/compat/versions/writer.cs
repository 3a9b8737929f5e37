using Json = Newtonsoft.Json.JsonConvert;

public class Writer : IWriter
{
    public string Write(Order order) => $"{typeof(Json).Assembly.GetName().Version} {Json.SerializeObject(order)}";
}
