Imports Stock

Public Class AuditException
    Inherits StockException

    Public Sub New(message As String)
        MyBase.New(message)
    End Sub
End Class

Public MustInherit Class AuditedShelf(Of TItem)
    Inherits Shelf(Of TItem)

    Public Event Reordered As EventHandler(Of TItem)

    Public Overrides Sub Take(item As TItem, count As Integer)
        Try
            MyBase.Take(item, count)
        Catch refusal As StockException When Witness(refusal)
        Finally
            Console.WriteLine($"VB  audits a request for {count} of {Label(item)}")
        End Try
    End Sub

    Public Overrides Function Fold(Of TTotal)(total As TTotal, add As Func(Of TTotal, TItem, Integer, TTotal)) As TTotal
        Console.WriteLine($"VB  folds {GetType(TItem).Name} into {GetType(TTotal).Name}")
        Return MyBase.Fold(total, add)
    End Function

    Private Sub Reorder(item As TItem) Handles MyBase.RanOut
        Console.WriteLine($"VB  hears C#'s event: {Label(item)} ran out")
        RaiseEvent Reordered(Me, item)
    End Sub

    ' A filter runs before any Finally does. This one lets the exception pass.
    Private Shared Function Witness(refusal As StockException) As Boolean
        Console.WriteLine($"VB  filters {refusal.GetType()}")
        Return False
    End Function
End Class
