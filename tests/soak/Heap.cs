using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

// A tree that knows the sum of its values, so that a lost or stale reference shows.
public sealed class Tree
{
    public Tree Left, Right;
    public long[] Values;
    public long Sum;

    public static Tree Grow(Random random, int depth)
    {
        var tree = new Tree { Values = new long[random.Next(1, 32)] };
        Array.Fill(tree.Values, random.Next());
        if (depth > 0) (tree.Left, tree.Right) = (Grow(random, depth - 1), Grow(random, depth - 1));
        tree.Resum();
        return tree;
    }

    public void Resum() => Sum = Values.Sum() + (Left?.Sum ?? 0) + (Right?.Sum ?? 0);

    public long Verify()
    {
        Check.Equal(Sum, Values.Sum() + (Left?.Verify() ?? 0) + (Right?.Verify() ?? 0));
        return Sum;
    }
}

// The long-lived heap. Branches move between old trees, and so behind the marker's back, and are replaced by new ones.
sealed class Forest
{
    const int Depth = 5;
    const int TreesPerMebibyte = 84;

    readonly Tree[] trees;

    public Forest(int mebibytes)
    {
        var random = new Random(mebibytes);
        trees = [.. Enumerable.Range(0, mebibytes * TreesPerMebibyte).Select(_ => Tree.Grow(random, Depth))];
    }

    public void Mutate(Random random)
    {
        for (int i = 0; i < 20; i++)
        {
            int first = random.Next(trees.Length - 1), second = random.Next(first + 1, trees.Length);
            lock (trees[first]) lock (trees[second]) Graft(trees[first], trees[second], Tree.Grow(random, Depth - 1));
        }
    }

    public void CheckAll() => Array.ForEach(trees, tree => tree.Verify());

    static void Graft(Tree first, Tree second, Tree fresh)
    {
        (first.Left, second.Right, second.Left) = (second.Right, second.Left, fresh);
        first.Resum();
        second.Resum();
        first.Verify();
    }
}

// Objects with a weak handle, a dependent, a pin and a finalizer, which live long enough to be promoted.
sealed class Lifetimes
{
    sealed class Entry
    {
        public readonly Tree Tree;
        public readonly WeakReference<Tree> Weak;
        public readonly int Hash;
        public readonly byte[] Bytes;
        public readonly nint Address;
        GCHandle pin;

        public Entry(Random random)
        {
            Tree = Tree.Grow(random, 1);
            Weak = new(Tree);
            Hash = Tree.GetHashCode();
            Bytes = GC.AllocateArray<byte>(random.Next(200) == 0 ? 100_000 : 64, pinned: random.Next(2) == 0);
            if (random.Next(50) != 0) return;
            pin = GCHandle.Alloc(Bytes, GCHandleType.Pinned);
            Address = pin.AddrOfPinnedObject();
        }

        ~Entry()
        {
            Tree.Verify();
            if (pin.IsAllocated) pin.Free();
            Events.Count("finalizers");
        }
    }

    readonly Entry[] entries = new Entry[2000];
    readonly ConditionalWeakTable<Tree, StrongBox<long>> sums = new();

    public void Round(Random random)
    {
        for (int i = 0; i < 20; i++)
        {
            ref Entry entry = ref entries[random.Next(entries.Length)];
            if (entry != null) Verify(entry);
            entry = new Entry(random);
            sums.Add(entry.Tree, new(entry.Tree.Sum));
        }
        Thread.Sleep(1);
    }

    void Verify(Entry entry)
    {
        Check.Equal(true, entry.Weak.TryGetTarget(out Tree tree) && tree == entry.Tree);
        Check.Equal(entry.Hash, tree.GetHashCode());
        Check.Equal(true, sums.TryGetValue(tree, out StrongBox<long> sum) && sum.Value == tree.Verify());
        if (entry.Address != 0) Check.Equal(entry.Address, Marshal.UnsafeAddrOfPinnedArrayElement(entry.Bytes, 0));
        GC.KeepAlive(entry);
    }
}
