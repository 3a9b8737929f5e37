' A Visual Basic client of the C# shop and the F# counter.
Option Infer On
Option Strict On
Imports System
Imports Cilbridge
Imports Microsoft.FSharp.Collections

Module Visitor
    Sub Main(arguments As String())
        Dim store = Remote.Connect(Of Shop.IShop)(arguments(0))
        AddHandler store.Resized, Sub(size) Console.WriteLine($"resized to {size.Width}")
        store.Resize(New Shop.Size(True, 7))
        Dim number As Integer
        Console.WriteLine($"{store.TryParse("42", number)} {number}")

        Dim counter = Remote.Connect(Of Tally.ICounter)(arguments(1))
        counter.Rise({1, 2}, Sub(total) Console.WriteLine($"told {total}"))
        Dim report = counter.Apply(ListModule.OfArray({Tally.Step.NewUp(5), Tally.Step.Reset, Tally.Step.NewUp(3)}))
        Console.WriteLine($"{report.Total} {report.Note.Value} {String.Join(",", report.History)}")
    End Sub
End Module
