// The App.dll of the pages that need any program.
class Program
{
    static int Sum(string[] words) => words.Sum(word => word.Length);

    static void Main(string[] arguments) => Console.WriteLine(Sum(arguments));
}
