namespace Bank;

/// <summary>Accounts by name. Amounts are in cents.</summary>
public interface IBank
{
    /// <summary>Raised after each transfer. A handler in another process is called there.</summary>
    event Action<Movement> Moved;

    /// <summary>What keeps the data, and its version.</summary>
    string Storage { get; }

    string[] Accounts();

    void Open(string account, long deposit);

    long Balance(string account);

    IAccount Find(string account);

    /// <exception cref="InsufficientFundsException">Nothing is moved.</exception>
    void Transfer(string from, string to, long amount);
}

/// <summary>An interface, so it stays in the bank's process and callers get a proxy.</summary>
public interface IAccount
{
    long Balance { get; }

    void Pay(string to, long amount);
}

/// <summary>Plain data, so it is copied.</summary>
public sealed record Movement(string From, string To, long Amount);

public sealed class InsufficientFundsException(string account, long shortfall)
    : Exception($"{account} is {shortfall} cents short")
{
    public string Account { get; } = account;

    public long Shortfall { get; } = shortfall;
}
