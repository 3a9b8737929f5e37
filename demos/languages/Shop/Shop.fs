module Shop

open Audit
open Stock

[<Struct>]
type Part =
    | Bolt of millimetres: int
    | Fuse of amperes: decimal

type RecalledException(part: Part) =
    inherit AuditException($"%A{part} is recalled")

type PartsShelf() =
    inherit AuditedShelf<Part>()

    override _.Label part =
        match part with
        | Bolt size -> $"M{size} bolts"
        | Fuse current -> $"{current} A fuses"

    override _.Take(part, count) =
        if part = Fuse 30m then
            raise (RecalledException part)

        base.Take(part, count)

[<EntryPoint>]
let main _ =
    let shelf = PartsShelf()
    shelf.Put(Bolt 6, 2)
    shelf.Put(Fuse 2.5m, 4)

    printfn "== An event goes from C# through Visual Basic to F#"

    shelf.Reordered.Add(fun part ->
        printfn "F#  hears VB's event, and restocks %A" part
        shelf.Put(part, 10))

    shelf.Take(Bolt 6, 2)

    printfn "== An exception goes the same way"

    try
        shelf.Take(Fuse 2.5m, 9)
    with :? StockException as refusal ->
        printfn "F#  catches %O: %s" (refusal.GetType()) refusal.Message

    printfn "== C# catches an F# exception that derives from a Visual Basic one"
    shelf.TakeOneOfEach [ Fuse 2.5m; Fuse 30m ]

    printfn "== A generic virtual method, over F# types"
    let counts = shelf.Fold(Map.empty, fun counts part count -> Map.add part count counts)
    printfn "F#  gets %A" counts
    0
