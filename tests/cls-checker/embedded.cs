public class Meter
{
    public ulong Total => 1; // line 3
}
