' Visual Basic's structured error handling, checked arithmetic and conversions, which call its own runtime library.
Imports System

Module Program
    Function Main() As Integer
        Dim total As Integer = Integer.MaxValue - 1
        Try
            For Each text As String In {"1", "2"}
                total += CInt(text)
                Console.WriteLine(total)
            Next
        Catch e As OverflowException When total > 0
            Console.WriteLine("overflow")
        End Try
        Return CInt(2.5)
    End Function
End Module
