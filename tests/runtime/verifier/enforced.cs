// Run with --verify. Each line says whether a call was refused.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Security;

static unsafe class Program {
  [MethodImpl(MethodImplOptions.AggressiveInlining)]
  static int Peek(int n) => *&n + *(&n + 0 * n);
  static int Inlines(bool peeks) => peeks ? Peek(1) : 0;
  static T Cast<T>(object value) where T : class => Unsafe.As<T>(value);
  [MethodImpl(MethodImplOptions.Synchronized)]
  static int Locked(int n) => Unsafe.Add(ref n, 0);

  static int Dynamic() {
    var method = new DynamicMethod("Size", typeof(int), [typeof(string)]);
    ILGenerator il = method.GetILGenerator();
    il.Emit(OpCodes.Ldarg_0);
    il.Emit(OpCodes.Ldlen);
    il.Emit(OpCodes.Conv_I4);
    il.Emit(OpCodes.Ret);
    return method.CreateDelegate<Func<string, int>>()("abc");
  }

  static void Try(string name, Func<object> action) {
    try {
      action();
      Console.WriteLine($"{name}: ran");
    } catch (Exception e) when (e.GetBaseException() is VerificationException refusal) {
      Console.WriteLine($"{name}: {refusal.Message.Split(" at ")[0]}");
    }
  }

  static void Main() {
    Try("not reached", () => Inlines(false));  // expect: not reached: ran
    Try("inlined", () => Inlines(true));  // expect: inlined: Program::Peek is unverifiable
    Try("again", () => Inlines(true));  // expect: again: Program::Peek is unverifiable
    Try("generic", () => Cast<string>("").Length);  // expect: generic: Program::Cast is unverifiable
    Try("synchronized", () => Locked(1));  // expect: synchronized: Program::Locked is unverifiable
    Try("reflection", () => ((Delegate)Peek).Method.Invoke(null, [1]));  // expect: reflection: Program::Peek is unverifiable
    Try("framework", () => string.Concat("a", 1.ToString()));  // expect: framework: ran
    Try("dynamic", () => Dynamic());  // expect: dynamic: ran
  }
}
