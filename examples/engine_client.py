"""A client of the engine, in the standard library alone: python examples/engine_client.py"""

import json
import subprocess
import sys


def main() -> None:
    command = [sys.executable, "-m", "fogcast", "engine"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as engine:

        def ask(**request: object) -> dict:
            print(json.dumps(request), file=engine.stdin, flush=True)
            reply = json.loads(engine.stdout.readline())
            if "error" in reply:
                raise ValueError(reply["error"])
            return reply

        ask(op="new", side="red")
        reply = ask(op="observe", stage=5, own={"tank1": {"hex": [15, 16]}}, seen={"ifv2": {"hex": [15, 19]}}, top=3)
        for name, piece in reply["pieces"].items():
            print(name, *(f"({row}, {col}) {chance:.0%}" for row, col, chance in piece["top"]))
        print("one possible world:", ask(op="sample", count=1, seed=1)["worlds"][0])
        route = ask(op="route", piece="tank1", to=[12, 24], forecast=True)
        print(f"a route of {len(route['path'])} hexes, seen with a chance of {route['seen']:.0%}")
        ask(op="end")


if __name__ == "__main__":
    main()
