' Safe Visual Basic chosen to provoke false alarms. All of it must verify, optimized or not.
Option Strict Off
Option Infer On
Imports System
Imports System.Collections.Generic
Imports System.Linq
Imports System.Threading.Tasks

Structure Counter
  Public Value As Integer
  Public ReadOnly Start As Integer
  Sub New(first As Integer)
    Me.New()
    Start = first
  End Sub
  Sub Bump()
    Value += 1
  End Sub
End Structure

Class Source
  Event Changed(ByRef amount As Integer)
  Protected Overridable Function Name() As String
    Return "source"
  End Function
  Sub Fire()
    RaiseEvent Changed(1)
  End Sub
End Class

Class Listener
  Inherits Source
  WithEvents Watched As New Source
  ReadOnly Fixed As New Counter(1)
  Shared ReadOnly Common As Counter
  ReadOnly Property Total As Decimal = 1.5D
  Sub OnChanged() Handles Watched.Changed
    Static calls As Integer = 1
    calls += Fixed.Start + Common.Start
    Fixed.Bump()
  End Sub
  Protected Overrides Function Name() As String
    Dim inner = Function() MyBase.Name() & MyClass.ToString()
    Return inner()
  End Function
End Class

Module Program
  Sub Swap(Of T)(ByRef a As T, ByRef b As T)
    Dim kept = a : a = b : b = kept
  End Sub

  Function Describe(Of T As IComparable)(items As T(), other As T) As String
    If other Is Nothing Then Return Nothing
    With items(0)
      Return If(.CompareTo(other) > 0, other?.ToString(), TryCast(items(0), String))
    End With
  End Function

  Function Resumes(divisor As Integer) As Integer
    On Error GoTo Failed
    Resumes = 1 \ divisor
    On Error Resume Next
    Resumes += CInt("x")
    Exit Function
Failed:
    Resume Next
  End Function

  Function Retries(n As Integer) As Integer
    Try
Again:
      If n < 2 Then Throw New InvalidOperationException()
    Catch e As InvalidOperationException When n < 5
      n += 1
      GoTo Again
    Finally
      n += 1
    End Try
    Return n
  End Function

  Iterator Function Evens(limit As Long) As IEnumerable(Of Long)
    For i = 0L To limit Step 2
      Yield i
    Next
  End Function

  Async Function Later() As Task(Of Integer)
    Using stream As New IO.MemoryStream()
      Await Task.Yield()
      Return (From n In Evens(6) Group By Small = n < 3 Into Count() Select Count).Sum()
    End Using
  End Function

  Function Late(target As Object) As Object
    For i As Object = 1 To target.Length
      target.Missing(i) = target & i
    Next
    Return <item size=<%= target %>/>
  End Function

  Sub Main()
    Dim grid(1, 1) As Counter, words = {"a", "b"}, maybe As Integer? = 3, moment = #1/2/2003#
    grid(0, 1).Bump()
    Swap(words(0), words(1))
    Swap(grid(0, 0), grid(0, 1))
    ReDim Preserve words(2)
    Mid(words(0), 1, 1) = "z"
    Dim either As IEnumerable(Of String) = If(maybe > 2, DirectCast(words, IEnumerable(Of String)), New List(Of String))
    SyncLock words
      Select Case words(0)
        Case "a" To "m", Is > "y" : Call New Listener().OnChanged()
      End Select
    End SyncLock
    Console.WriteLine($"{Describe(words, "a")} {Resumes(0)} {Retries(0)} {Later().Result} {either.Count} {moment.Year}")
  End Sub
End Module
