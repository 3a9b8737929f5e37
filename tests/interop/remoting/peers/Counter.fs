// An F# service, whose contract has a record, a union, an option and a list.
namespace Tally

type Step =
    | Up of int
    | Reset

type Report = { Total: int; Note: string option; History: int list }

type ICounter =
    abstract Apply: steps: Step list -> Report
    abstract Rise: amounts: int[] * observer: System.Action<int> -> Report

type Counter() =
    let apply steps =
        let history = List.scan (fun total step -> match step with Up n -> total + n | Reset -> 0) 0 steps
        { Total = List.last history; Note = Some "from F#"; History = history }

    interface ICounter with
        member _.Apply steps = apply steps

        member _.Rise(amounts, observer) =
            let report = apply [ for amount in amounts -> Up amount ]
            observer.Invoke report.Total
            report
