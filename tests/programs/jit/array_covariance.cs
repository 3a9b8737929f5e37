// Stores and element addresses check the array's real element type, whatever its static type suggests.
using System;

class Animal;
class Dog : Animal, IDisposable { public void Dispose() { } }
sealed class Puppy : Dog;

static class Program
{
    static void Try(Action action)
    {
        try { action(); Console.Write("ok "); }
        catch (Exception e) { Console.Write(e.GetType().Name + " "); }
    }

    static void Write<T>(ref T slot, T value) => slot = value;
    static void Read<T>(in T slot) => GC.KeepAlive(slot);

    static void Probe<T>(T[] array, T value)
    {
        Try(() => array[0] = value);
        Try(() => array[0] = default);
        Try(() => array[0] = array[1]);
        Try(() => array[2] = value);
        Try(() => Write(ref array[0], value));
        Try(() => Read(in array[0]));
        Try(() => array.AsSpan().Clear());
        Try(() => array[0]?.ToString());
        Console.WriteLine();
    }

    static void Main()
    {
        Probe<Animal>(new Animal[2], new Dog());
        Probe<Animal>(new Dog[2], new Animal());
        Probe<Animal>(new Dog[2], new Puppy());
        Probe<Puppy>(new Puppy[2], new Puppy());
        Probe<object>(new object[2], 1);
        Probe<object>(new IDisposable[2], new Dog());
        Probe<object>(new IDisposable[2], "text");
        Probe<object[]>(new string[2][], new object[1]);
        Probe<object>(new int[2][], new uint[1]);
        Probe<Action<Dog>>(new Action<Animal>[2], (Dog _) => { });
        Probe<object>(null, 1);
        Try(() => { object[] fresh = new string[1]; fresh[0] = 1; });
        Try(() => { Animal[,] grid = new Dog[1, 1]; grid[0, 0] = new Animal(); });
        Console.WriteLine();
    }
}
