// F# compiles mutual recursion and continuations to tail calls, which must not grow the stack.
module Program

let rec isEven n = if n = 0 then true else isOdd (n - 1)
and isOdd n = if n = 0 then false else isEven (n - 1)

let rec sum (n: int64) (next: int64 -> int64) =
    if n = 0L then next 0L else sum (n - 1L) (fun total -> next (total + n))

[<EntryPoint>]
let main _ =
    System.Console.WriteLine(isEven 1000001)
    System.Console.WriteLine(sum 300000L id)
    0
