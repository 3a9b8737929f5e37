' expect: none
Imports System

<Assembly: CLSCompliant(True)>

Namespace Library
    Public Module Settings
        Public Const Rate As Decimal = 1.5D
        Public Const Epoch As Date = #1/1/2000#
        Public Sub Apply(ByRef level As Integer, Optional name As String = "none")
        End Sub
    End Module

    Public Class Clock
        Public WithEvents Source As Clock
        Public Event Tick(count As Integer)
        Public Custom Event Alarm As EventHandler
            AddHandler(value As EventHandler)
            End AddHandler
            RemoveHandler(value As EventHandler)
            End RemoveHandler
            RaiseEvent(sender As Object, e As EventArgs)
            End RaiseEvent
        End Event
        Default Public ReadOnly Property Hand(index As Integer) As Double
            Get
                Throw New NotSupportedException()
            End Get
        End Property
    End Class
End Namespace
