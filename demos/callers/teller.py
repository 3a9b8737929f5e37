"""usage: teller.py Bank.dll | ADDRESS"""

import sys

import cilbridge


def trade(bank: cilbridge.Object) -> None:
    """The same code serves for a bank in this process and for one in another."""
    bank.Transfer("Ada", "Zoë", amount=10)
    try:
        bank.Balance("Nobody")
    except KeyError as refusal:
        print(f"Caught a KeyError: {refusal}")
    for account in bank.Accounts():
        print(f"{account} has {bank.Balance(account)} cents")


if sys.argv[1].endswith(".dll"):
    with cilbridge.Runtime() as runtime:
        trade(runtime.load(sys.argv[1]).Bank.Branch())
else:
    trade(cilbridge.connect(sys.argv[1]))
