// Safe F# chosen to provoke false alarms. All of it must verify, optimized or not.
module Functional

open System
open System.Collections.Generic
open System.Runtime.CompilerServices

type Shape =
    | Dot
    | Circle of radius: float
    | Group of Shape list

[<Struct>]
type Reading =
    | Missing
    | Celsius of degrees: int

[<Struct>]
type Cell = { mutable Count: int; Name: string }

[<Struct; IsReadOnly>]
type Money(cents: int64) =
    member _.Cents = cents

[<Struct; IsByRefLike>]
type Window(items: Span<int>) =
    member _.First: byref<int> = &items.[0]
    member _.Rest = Window(items.Slice 1)

exception Stopped of int

[<AbstractClass>]
type Animal(name: string) as self =
    static let mutable born = 0
    do born <- born + self.GetHashCode() * 0
    abstract Speak: unit -> string
    default _.Speak() = name

type Dog() =
    inherit Animal("dog")
    let mutable tricks = 0
    member _.Tricks: byref<int> = &tricks
    override _.Speak() = base.Speak() + "!"
    interface IDisposable with
        member _.Dispose() = tricks <- 0

let rec isEven n = if n = 0 then true else isOdd (n - 1)
and isOdd n = if n = 0 then false else isEven (n - 1)

let rec area shape (next: float -> 'r) : 'r =
    match shape with
    | Dot | Group [] -> next 0.0
    | Circle r -> next (r * r)
    | Group(first :: rest) -> area first (fun a -> area (Group rest) (fun b -> next (a + b)))

let rec countDown (total: byref<int>) n =
    if n > 0 then
        total <- total + n
        countDown &total (n - 1)

let larger (a: byref<int>) (b: byref<int>) : byref<int> = if a > b then &a else &b
let cents (money: inref<Money>) = money.Cents
let first (items: ReadOnlySpan<'T>) : inref<'T> = &items.[0]
let tryHalf n (half: outref<int>) = half <- n / 2; n % 2 = 0
let rec sum (items: ReadOnlySpan<int>) total = if items.IsEmpty then total else sum (items.Slice 1) (total + items.[0])
let inline double x = x + x
let (|Number|_|) (text: string) = match Int32.TryParse text with | true, n -> Some n | _ -> None
let either flag : IEnumerable<int> = if flag then List<int>() else HashSet<int>()
let orDefault (value: 'T when 'T: null) other = match value with | null -> other | _ -> value
let compareAll (items: 'T[] when 'T :> IComparable<'T>) = items.[0].CompareTo items.[1]
let quoted = <@ fun x -> x + 1 @>

let numbers = seq {
    use dog = new Dog()
    for i in 1 .. 3 do
        try yield i finally dog.Tricks <- i }

let later () = task {
    let! n = async { return Seq.sum numbers }
    try return raise (Stopped n) with Stopped n when n > 0 -> return n }

type Guarded(n: int) =
    new() = Guarded(try int "1" with _ -> 2)
    member _.N = n

[<EntryPoint>]
let main _ =
    let mutable a = 1
    let mutable b = 2
    countDown &a 3
    larger &a &b <- 5
    let items = [| 1; 2; 3 |]
    let window = Window(Span items)
    window.Rest.First <- first (ReadOnlySpan items)
    let cells = [| { Count = 0; Name = "a" } |]
    cells.[0].Count <- double a
    let grid = Array2D.create 2 2 (Celsius 1)
    let money = Money 5L
    let comparer = { new IComparer<Reading> with member _.Compare(x, y) = compare x y }
    let apply = Func<int, string>(fun n -> match string n with | Number m -> string m | other -> other)
    Console.WriteLine(
        String.Join(" ", isEven 10, area (Group [ Dot; Circle 2.0 ]) id, cents &money, tryHalf 4 &b, sum (ReadOnlySpan items) 0,
                    comparer.Compare(grid.[0, 0], Missing), apply.Invoke cells.[0].Count, later().Result, (new Dog()).Speak()))
    0
