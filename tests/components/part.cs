// A module of the assembly that whole.cs heads.
public class Part
{
    public class Nested { }

    internal static string Secret => Hidden.Text;
}

static class Hidden
{
    public const string Text = "from the module";
}
