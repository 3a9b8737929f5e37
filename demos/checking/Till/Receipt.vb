Public Module Receipt
    Public Function Heading(order As Orders.Order) As String
        Return "Order " & order.ID
    End Function
End Module
