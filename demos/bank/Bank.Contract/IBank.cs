namespace Bank;

/// <summary>Accounts by name. Amounts are in cents.</summary>
public interface IBank
{
    /// <summary>What keeps the data, and its version.</summary>
    string Storage { get; }

    string[] Accounts();

    void Open(string account, long deposit);

    long Balance(string account);

    /// <exception cref="InsufficientFundsException">Nothing is moved.</exception>
    void Transfer(string from, string to, long amount);
}

public sealed class InsufficientFundsException(string account, long shortfall)
    : Exception($"{account} is {shortfall} cents short")
{
    public string Account { get; } = account;

    public long Shortfall { get; } = shortfall;
}
