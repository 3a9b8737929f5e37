namespace Bank;

/// <summary>A bank kept in bank.db, in the working directory. It knows nothing of remoting.</summary>
public sealed class Branch : IBank
{
    private readonly Lock gate = new(); // calls come on several threads
    private readonly Database database = new("bank.db");

    public Branch() =>
        database.Run("CREATE TABLE IF NOT EXISTS accounts (name TEXT PRIMARY KEY, balance INTEGER NOT NULL)");

    public event Action<Movement>? Moved;

    public string Storage => $"SQLite {Database.Version}";

    public string[] Accounts()
    {
        lock (gate)
        {
            return database.Run("SELECT name FROM accounts ORDER BY name");
        }
    }

    public void Open(string account, long deposit)
    {
        ArgumentException.ThrowIfNullOrEmpty(account);
        ArgumentOutOfRangeException.ThrowIfNegative(deposit);
        lock (gate)
        {
            database.Run("INSERT INTO accounts VALUES (?, ?)", account, deposit);
        }
    }

    public long Balance(string account)
    {
        ArgumentNullException.ThrowIfNull(account);
        lock (gate)
        {
            return database.Run("SELECT balance FROM accounts WHERE name = ?", account) is [var balance]
                ? long.Parse(balance)
                : throw new KeyNotFoundException($"there is no account named {account}");
        }
    }

    public IAccount Find(string account) => new Account(this, account);

    public void Transfer(string from, string to, long amount)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(amount);
        lock (gate)
        {
            database.InTransaction(() =>
            {
                Add(from, -amount);
                Add(to, amount);
            });
        }
        Moved?.Invoke(new Movement(from, to, amount));
    }

    private void Add(string account, long amount)
    {
        long balance = checked(Balance(account) + amount);
        if (balance < 0)
        {
            throw new InsufficientFundsException(account, -balance);
        }
        database.Run("UPDATE accounts SET balance = ? WHERE name = ?", balance, account);
    }

    private sealed class Account(Branch branch, string name) : IAccount
    {
        public long Balance => branch.Balance(name);

        public void Pay(string to, long amount) => branch.Transfer(name, to, amount);
    }
}
