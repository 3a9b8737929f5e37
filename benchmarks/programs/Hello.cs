// The smallest program: one line on stdout.
static class Hello
{
    static void Main() => System.Console.WriteLine("Hello, world!");
}
