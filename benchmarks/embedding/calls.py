"""usage: calls.py cilbridge|pythonnet Work.dll      prints each statement's nanoseconds, as JSON"""

import importlib
import json
import sys
import time
import timeit
from pathlib import Path

STATEMENTS = ["Counter.Add(1, 2)", "counter.Step(1)", "Counter.Echo('hello')", "counter.Total"]

bridge, assembly = sys.argv[1:]
module = importlib.import_module(bridge)
if bridge == "cilbridge":
    counter_class = module.Runtime().load(assembly).Work.Counter
else:
    module.load("coreclr", runtime_config=Path(assembly).with_suffix(".runtimeconfig.json"))
    sys.path.append(str(Path(assembly).parent))
    importlib.import_module("clr").AddReference(Path(assembly).stem)
    counter_class = importlib.import_module("Work").Counter

names = {"Counter": counter_class, "counter": counter_class()}
calls = 50_000
timings = {
    statement: min(timeit.repeat(statement, timer=time.process_time, repeat=15, number=calls, globals=names))
    for statement in STATEMENTS
}
print(json.dumps({statement: seconds * 1e9 / calls for statement, seconds in timings.items()}))
