"""Calls the bank with pycapnp and the output of `cilbridge schema`, and nothing of cilbridge's or .NET's.

usage: python stock_client.py SCHEMA SOCKET
"""

import asyncio
import sys
from typing import Any

import capnp  # type: ignore[import-not-found]


async def visit(schema: Any, path: str) -> None:
    class Listener(schema.ActionMovement.Server):  # type: ignore[misc]
        async def invoke(self, obj: Any, **_: Any) -> None:
            print(f"The bank calls back: {obj.amount} cents went to {obj.to}")

    stream = await capnp.AsyncIoStream.create_unix_connection(path)
    client = capnp.TwoPartyClient(stream)
    bank = client.bootstrap().cast_as(schema.Branch)
    print("Accounts:", list((await bank.accounts()).result))

    await bank.addMoved(Listener())
    account = bank.find("Zoë").result  # not awaited: the next call is pipelined on it
    await account.pay("Ada", 100)
    print("Zoë has", (await account.getBalance()).result, "cents")
    try:
        await account.pay("Ada", 1_000_000)
    except capnp.KjException as refusal:
        print(refusal.description)


if __name__ == "__main__":
    asyncio.run(capnp.run(visit(capnp.load(sys.argv[1]), sys.argv[2])))
