using System.Reactive.Linq;
using Autofac;
using FluentValidation;
using NSubstitute;
using Polly;
using Serilog;

namespace Drivers;

public interface IStore
{
    Order Find(int id);
    Task<T> Load<T>(string key);
    bool TryCount(string product, out int count);
    event EventHandler<int> Changed;
}

public record Summary(int Id, string Customer, int LinesCount, string Status);

public static class Frameworks
{
    class ConsoleSink : Serilog.Core.ILogEventSink
    {
        public void Emit(Serilog.Events.LogEvent entry) =>
            new Serilog.Formatting.Display.MessageTemplateTextFormatter("[{Level:u3}] {Message:j} {Properties}{NewLine}").Format(entry, Console.Out);
    }

    [Drives("Serilog", "destructures objects, with context across `await`")]
    public static async Task Logging()
    {
        using var log = new LoggerConfiguration().Enrich.FromLogContext().WriteTo.Sink(new ConsoleSink()).CreateLogger();
        using (Serilog.Context.LogContext.PushProperty("Request", 7))
        {
            await Task.Yield();
            log.Information("Placed {@Order} in {Time:0.00} ms", Sample.Order(1), 3.14159);
        }
        log.Debug("Below the level");
        log.Warning("Sizes {Sizes}", new Dictionary<string, int[]> { ["a"] = [1, 2] });
    }

    [Drives("Polly", "retry, timeout, circuit breaker")]
    public static async Task Resilience()
    {
        int attempts = 0;
        var retry = new ResiliencePipelineBuilder().AddRetry(new() { Delay = TimeSpan.FromMilliseconds(1) }).Build();
        Console.WriteLine(retry.Execute(() => ++attempts < 3 ? throw new IOException() : attempts));
        var timeout = new ResiliencePipelineBuilder().AddTimeout(TimeSpan.FromMilliseconds(20)).Build();
        try { await timeout.ExecuteAsync(async token => await Task.Delay(Timeout.Infinite, token)); }
        catch (Polly.Timeout.TimeoutRejectedException error) { Console.WriteLine(error.Message); }
        var breaker = Policy.Handle<IOException>().CircuitBreaker(2, TimeSpan.FromHours(1));
        for (int i = 0; i < 3; i++) Console.WriteLine(breaker.ExecuteAndCapture(() => throw new IOException()).FinalException.GetType());
    }

    [Drives("AutoMapper", "flattens into records, projects a query")]
    public static void Mapping()
    {
        var configuration = new AutoMapper.MapperConfiguration(maps => maps.CreateMap<Order, Summary>());
        configuration.AssertConfigurationIsValid();
        var mapper = configuration.CreateMapper();
        Sample.Show(mapper.Map<Summary[]>(Sample.Orders(40)));
        Sample.Show(mapper.ProjectTo<Summary>(Sample.Orders(3).AsQueryable()));
    }

    [Drives("FluentValidation", "nested rules, localized messages")]
    public static void Validation()
    {
        var rules = new InlineValidator<Order>();
        rules.RuleFor(order => order.Customer).MinimumLength(4).EmailAddress();
        rules.RuleForEach(order => order.Lines).ChildRules(lines => lines.RuleFor(line => line.Quantity).InclusiveBetween(1, 5));
        foreach (string culture in new[] { "en-US", "ja-JP" })
        {
            System.Globalization.CultureInfo.CurrentUICulture = new(culture);
            Sample.Show(rules.Validate(Sample.Order(3)).Errors.Select(error => $"{error.PropertyName}: {error}"));
        }
    }

    public class Cache<T>(Lazy<T> source, Func<Line> makeLine) : IDisposable
    {
        public override string ToString() => $"{source.Value} and {makeLine()}";
        public void Dispose() => Console.WriteLine("disposed");
    }

    [Drives("Autofac", "open generics, lazy and factory dependencies, scopes")]
    public static void Injection()
    {
        var builder = new ContainerBuilder();
        builder.RegisterInstance(Sample.Order(2));
        builder.RegisterType<Line>().WithProperty("Product", "washer");
        builder.RegisterGeneric(typeof(Cache<>)).InstancePerLifetimeScope();
        using var scope = builder.Build().BeginLifetimeScope();
        Console.WriteLine(scope.Resolve<Cache<Order>>());
        Console.WriteLine(scope.Resolve<Cache<Order>>() == scope.Resolve<Cache<Order>>());
    }

    [Drives("System.Reactive", "groups, buffers and timers across schedulers")]
    public static async Task Streams()
    {
        Sample.Show(await Observable.Range(1, 1000).GroupBy(n => n % 3).SelectMany(group => group.Sum()).ToList());
        var ticks = Observable.Interval(TimeSpan.FromMilliseconds(1)).Take(10).ObserveOn(System.Reactive.Concurrency.TaskPoolScheduler.Default);
        Sample.Show(await ticks.Scan((a, b) => a + b).Buffer(4).Select(batch => string.Join(",", batch)).ToList());
    }

    [Drives("xunit.assert", "passing assertions, and the messages of failing ones")]
    public static void Assertions()
    {
        Xunit.Assert.Equivalent(Sample.Order(1), Sample.Order(1));
        Action[] failing =
        [
            () => Xunit.Assert.Equal([1, 2, 3], new List<int> { 1, 5, 3 }),
            () => Xunit.Assert.Equivalent(Sample.Order(1), Sample.Order(2)),
            () => Xunit.Assert.Throws<IOException>(() => _ = int.Parse("x")),
        ];
        foreach (Action assertion in failing) Console.WriteLine(Xunit.Assert.ThrowsAny<Xunit.Sdk.XunitException>(assertion).Message);
    }

    [Drives("Moq", "mocks an interface and a class through emitted proxies")]
    public static async Task Mocks()
    {
        var store = new Moq.Mock<IStore>();
        int stock = 12;
        store.Setup(it => it.Find(Moq.It.Is<int>(id => id > 0))).Returns<int>(Sample.Order);
        store.Setup(it => it.Load<double>("pi")).Returns(Task.FromResult(3.14));
        store.Setup(it => it.TryCount("nut", out stock)).Returns(true);
        Console.WriteLine($"{store.Object.Find(2)} {await store.Object.Load<double>("pi")} {store.Object.TryCount("nut", out int count)} {count}");
        try { store.Verify(it => it.Find(3)); }
        catch (Moq.MockException error) { Console.WriteLine(error.Message); }
        Console.WriteLine(Moq.Mock.Of<Stream>(it => it.Length == 99).Length);
    }

    [Drives("NSubstitute", "substitutes calls and raises events")]
    public static void Substitutes()
    {
        var store = Substitute.For<IStore>();
        store.Find(Arg.Any<int>()).Returns(call => Sample.Order(call.Arg<int>()));
        Console.WriteLine(store.Find(8));
        store.Changed += (_, id) => Console.WriteLine($"changed {id}");
        store.Changed += Raise.Event<EventHandler<int>>(store, 8);
        try { store.Received().Find(9); }
        catch (NSubstitute.Exceptions.ReceivedCallsException error) { Console.WriteLine(error.Message); }
    }
}
