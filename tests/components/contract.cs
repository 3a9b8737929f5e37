using System;
using System.Threading.Tasks;

public record Note(string Text);

public interface IPlugin
{
    Note Describe();
    int Count();
    Task<int> Apply(Func<int, int> function, int value);
    string Misbehave(string how);
}
