"""The loopback model server in a process of its own, so that its work is not counted."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.loopback import Call, Loopback

_KEPT = 1000


@dataclass
class ModelServer:
    url: str
    process: subprocess.Popen[str]

    def ask(self, what: str) -> Any:
        print(what, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def calls(self) -> int:
        return self.ask("calls")

    def bodies(self) -> list[dict[str, Any]]:
        """Those of the first requests."""
        return self.ask("bodies")


@contextmanager
def model_server(latency: float) -> Iterator[ModelServer]:
    command = [sys.executable, "-m", __name__, str(latency)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], **pipes) as process:
        yield ModelServer(process.stdout.readline().strip(), process)


def _forget_later_calls(call: Call) -> None:
    if call.number > _KEPT:
        server.calls[call.number - 1] = None


if __name__ == "__main__":
    with Loopback(latency=float(sys.argv[1]), words=150) as server:
        server.script = _forget_later_calls
        print(server.url, flush=True)
        for line in sys.stdin:
            if line.strip() == "calls":
                print(len(server.calls), flush=True)
            else:
                print(json.dumps([call.body for call in server.calls[:_KEPT]]), flush=True)
