using System.Globalization;
using Humanizer;
using Jint;
using Markdig;
using NodaTime;

namespace Drivers;

public static class Text
{
    [Drives("Markdig", "renders tables, footnotes and code to HTML")]
    public static void Markdown()
    {
        const string source = """
            # Title *with* ~~marks~~
            | a | b |
            |---|--:|
            | 1 | `2` |

            - [x] done[^n], see <https://example.org> &copy;

            ```c
            int main() { return 1 < 2; }
            ```
            [^n]: A **note**.
            """;
        Console.WriteLine(Markdig.Markdown.ToHtml(source, new MarkdownPipelineBuilder().UseAdvancedExtensions().Build()));
    }

    [Drives("AngleSharp", "repairs broken HTML, CSS selectors")]
    public static void Html()
    {
        var page = new AngleSharp.Html.Parser.HtmlParser().ParseDocument("<ul><li class=a>one<li>t&eacute;<b><i>x</b>y</i><table><td>z");
        Console.WriteLine(page.DocumentElement.OuterHtml);
        Sample.Show(page.QuerySelectorAll("li:not(.a) > b, td").Select(element => element.TextContent));
    }

    [Drives("Jint", "runs JavaScript that calls back into .NET")]
    public static void JavaScript()
    {
        var engine = new Engine().SetValue("log", new Action<string>(Console.WriteLine)).SetValue("order", Sample.Order(4));
        engine.Execute("""
            const fib = n => n < 2 ? n : fib(n - 1) + fib(n - 2);
            class Box { #v; constructor(v) { this.#v = v; } get value() { return this.#v; } }
            function* odd() { for (let i = 1; i < 9; i += 2) yield i; }
            log(JSON.stringify({ fib: fib(20), box: new Box(0.1 + 0.2).value, odd: [...odd()], big: `${2n ** 80n}` }));
            log(order.Lines[1].Product.replace(/(.)u/, "$1U") + order.ToString());
            try { null.x; } catch (error) { log(error.message); }
            """);
    }

    [Drives("Humanizer.Core", "numbers, plurals and spans in words")]
    public static void Words()
    {
        Console.WriteLine(1234567.ToWords(CultureInfo.GetCultureInfo("en-US")));
        Console.WriteLine(1234567.ToWords(CultureInfo.GetCultureInfo("fr-FR")));
        Sample.Show(new[] { "person", "matrix", "quiz" }.Select(word => word.Pluralize()));
        Console.WriteLine($"{"PascalCaseHTMLInput".Humanize()} {1994.ToRoman()} {TimeSpan.FromHours(400).Humanize(3)}");
    }

    [Drives("NodaTime", "time zones from its embedded database, calendars, patterns")]
    public static void Time()
    {
        var zone = DateTimeZoneProviders.Tzdb["Europe/London"];
        Sample.Show(zone.GetZoneIntervals(Instant.FromUtc(1967, 1, 1, 0, 0), Instant.FromUtc(1973, 1, 1, 0, 0)));
        var date = NodaTime.Text.LocalDatePattern.Iso.Parse("2024-02-29").Value;
        Console.WriteLine($"{date.WithCalendar(CalendarSystem.HebrewCivil).Year} {Period.Between(new LocalDate(1999, 12, 31), date)}");
        Console.WriteLine(zone.AtLeniently(new LocalDateTime(2024, 3, 31, 1, 30)));
    }
}
