namespace Stock;

public class StockException(string message) : Exception(message);

/// <summary>The base class. Visual Basic derives from it, and F# from that.</summary>
public abstract class Shelf<TItem> where TItem : notnull
{
    readonly Dictionary<TItem, int> counts = [];

    public event Action<TItem>? RanOut;

    public void Put(TItem item, int count) => counts[item] = counts.GetValueOrDefault(item) + count;

    public virtual void Take(TItem item, int count)
    {
        int left = counts.GetValueOrDefault(item) - count;
        if (left < 0) throw new StockException($"{-left} short of {Label(item)}");
        counts[item] = left;
        if (left == 0) RanOut?.Invoke(item);
    }

    public virtual TTotal Fold<TTotal>(TTotal total, Func<TTotal, TItem, int, TTotal> add) =>
        counts.Aggregate(total, (sum, entry) => add(sum, entry.Key, entry.Value));

    public void TakeOneOfEach(IEnumerable<TItem> items)
    {
        try
        {
            foreach (TItem item in items) Take(item, 1);
        }
        catch (StockException refusal)
        {
            Console.WriteLine($"C#  catches {refusal.GetType()}: {refusal.Message}");
        }
    }

    protected abstract string Label(TItem item);
}
