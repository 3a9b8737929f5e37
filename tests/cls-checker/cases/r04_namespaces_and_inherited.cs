// expect: 4 Lib.IO; 4 Lib._Internal; 4 Lib.Child.ID; 4 Lib.IWide.count; 4 Lib.Child.été; 4 Lib.Tone.LOW; 4 Lib.TEXT
using System;

[assembly: CLSCompliant(true)]

namespace Lib.IO { public class Reader { } }
namespace Lib.io { public class READER { } }
namespace Lib._Internal { public class First { } public class Second { } }
namespace Lib._Hidden { internal class Third { } }
namespace Lib.TEXT { public class Word { } }

namespace Lib
{
    public class Text { }
    public class Parent { public int Id, Été; [CLSCompliant(false)] public int Key; }
    public class Child : Parent { public int ID, été, KEY; }
    public interface INarrow { int Count { get; } }
    public interface IWide : INarrow { int count(); }
    public enum Tone { Low, LOW }
}
