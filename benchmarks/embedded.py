"""The default study on the embedded model, and where its time goes. The download is not timed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.command import THOLOS, check
from tholos.app.progress import Progress
from tholos.models.embeddings import Embedder
from tholos.models.hub import fetch_gguf
from tholos.models.names import EMBEDDED, ModelRef

STUDY = Path(__file__).parents[1] / "examples" / "garden.yaml"


def print_phases(lines: list[dict[str, Any]]) -> None:
    phases = defaultdict(list)
    for line in lines:
        if (call := line["event"])["type"] == "called":
            ended = datetime.fromisoformat(line["at"]).timestamp()
            phases[call["key"]["round"], call["key"]["purpose"]].append(call | {"ended": ended})
    print("Round  Purpose    Calls  Tokens in  Tokens out  Seconds")
    for (round, purpose), calls in phases.items():
        seconds = max(c["ended"] for c in calls) - min(c["ended"] - c["seconds"] for c in calls)
        read, written = (sum(c[name] for c in calls) for name in ("input_tokens", "output_tokens"))
        print(f"{round:>5}  {purpose:<10}{len(calls):>6}{read:>11}{written:>12}{seconds:>9.0f}")


if __name__ == "__main__":
    fetch_gguf(ModelRef(EMBEDDED).model, Progress(shown=True))
    Embedder(Progress(shown=True))
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"THOLOS_HOME": folder, "THOLOS_MODEL": ""}
        started = time.monotonic()
        subprocess.run([*THOLOS, "run", STUDY, *sys.argv[1:]], cwd=folder, env=env, check=True)
        seconds = time.monotonic() - started
        export = [*THOLOS, "export", "last", "-o", "log.jsonl"]
        subprocess.run(export, cwd=folder, env=env, check=True, capture_output=True)
        with Path(folder, "log.jsonl").open(encoding="utf-8") as log:
            print_phases([json.loads(line) for line in log][1:])
    sys.exit(not check("The whole study", seconds, 300, "s"))
