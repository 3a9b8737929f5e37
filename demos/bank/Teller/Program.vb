Imports Bank
Imports Cilbridge

' Knows only the contract: the bank and its SQLite database are in another process.
Module Program
    Function Main(args As String()) As Integer
        If args.Length <> 2 OrElse (args(1) <> "trade" AndAlso args(1) <> "list") Then
            Console.Error.WriteLine("usage: Teller ADDRESS trade|list")
            Return 2
        End If

        Dim branch As IBank = Remote.Connect(Of IBank)(args(0))
        Console.WriteLine($"Connected to a bank kept in {branch.Storage}")
        If args(1) = "trade" Then Trade(branch)
        For Each account As String In branch.Accounts()
            Console.WriteLine($"{account} has {branch.Balance(account)} cents")
        Next
        Return 0
    End Function

    Private Sub Trade(branch As IBank)
        branch.Open("Ada", 10000)
        branch.Open("Zoë", 500)
        AddHandler branch.Moved, Sub(move) Console.WriteLine($"The bank calls back: {move}")
        branch.Find("Ada").Pay("Zoë", 2500)
        Try
            branch.Transfer("Zoë", "Ada", 9000)
        Catch refusal As InsufficientFundsException
            Console.WriteLine($"Caught {refusal.GetType()}: {refusal.Message}")
            Console.WriteLine($"   Account = {refusal.Account}, Shortfall = {refusal.Shortfall}")
            Console.WriteLine(refusal.StackTrace.Split(Environment.NewLine)(0))
        End Try
    End Sub
End Module
