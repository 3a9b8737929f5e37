using System;
using System.Runtime.CompilerServices;

namespace Orders;

public class Order(int number) {
  public int Id => number;
  public string ID => $"A-{number}";

  public ulong Cents(int quantity) => checked((ulong)quantity * 250);

  public int Checksum() {
    Span<int> digits = stackalloc[] { number / 10, number % 10 };
    return digits[0] + digits[1];
  }

  public static Order FromCache(object entry) => Unsafe.As<Order>(entry);
}
