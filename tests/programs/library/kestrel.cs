// A minimal ASP.NET Core service answers on loopback.
using System;
using System.Linq;
using System.Net.Http;
using System.Net.Http.Json;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging;

WebApplicationBuilder builder = WebApplication.CreateBuilder();
builder.Configuration.Sources.Clear();
builder.Configuration.Sources.Add(new Microsoft.Extensions.Configuration.Memory.MemoryConfigurationSource());
builder.WebHost.UseUrls("http://127.0.0.1:0");
builder.Logging.ClearProviders();
builder.Services.AddScoped<Pricing>();

await using WebApplication app = builder.Build();
app.MapGet("/hello/{name}", (string name, int times = 1) => string.Concat(Enumerable.Repeat($"Hello, {name}! ", times)));
app.MapPost("/orders", (Order order, Pricing pricing) => Results.Created("/orders/1", new { Total = pricing.Of(order) }));
app.MapGet("/fault", string () => throw new InvalidOperationException());
await app.StartAsync();

using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new Uri(app.Urls.Single()) };
foreach (string path in new[] { "/hello/Zoë?times=2", "/hello/x?times=many", "/fault", "/absent" })
{
    HttpResponseMessage answer = await client.GetAsync(path);
    Console.WriteLine($"{answer.StatusCode} {await answer.Content.ReadAsStringAsync()}");
}
HttpResponseMessage created = await client.PostAsJsonAsync("/orders", new Order("bolt", 3));
Console.WriteLine($"{created.StatusCode} {created.Headers.Location} {await created.Content.ReadAsStringAsync()}");
await app.StopAsync();

record Order(string Product, int Count);

class Pricing
{
    public decimal Of(Order order) => order.Count * 0.25m;
}
