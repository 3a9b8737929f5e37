namespace Shop;

public class Order
{
    public int id;
    public int ID;

    public void Cancel()
    {
        id = 0;
    }

    public uint Weight(out string unit) // line 13
    {
        unit = "g";
        return 1;
    }

    [System.CLSCompliant(false)] public uint Flags;
}
