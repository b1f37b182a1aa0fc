"""Run the command in a fresh store, and measure its process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import psutil

from tests.loopback import Loopback

THOLOS = [sys.executable, "-m", "tholos"]


@dataclass
class Measured:
    result: dict[str, Any]
    started: float
    seconds: float
    cpu_after_start_up: float
    peak_megabytes: float


def run_study(study: dict[str, Any], server: Loopback) -> Measured:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out:
        path = Path(folder, "study.yaml")
        path.write_text(json.dumps(study | {"model": "fake", "base_url": server.url}))
        started = time.monotonic()
        process = subprocess.Popen(
            [*THOLOS, "run", str(path), "--json"],
            cwd=folder,
            env=os.environ | {"THOLOS_HOME": folder},
            stdout=out,
            stderr=subprocess.DEVNULL,
        )
        server.wait_for(1)
        start_up = sum(psutil.Process(process.pid).cpu_times()[:2])
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.monotonic() - started
        out.seek(0)
        result = json.load(out)
    if result["status"] != "finished" or result["warnings"]:
        sys.exit(f"The run was not clean: {result['error'] or result['warnings']}")
    peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Measured(result, started, seconds, used.ru_utime + used.ru_stime - start_up, peak)


@contextmanager
def serving(folder: str, *flags: str) -> Iterator[tuple[subprocess.Popen[str], httpx2.Client]]:
    """The real server on a store in `folder`, and a client with its token."""
    with (
        subprocess.Popen(
            [*THOLOS, "serve", "--port", "0", "--no-browser", *flags],
            env=os.environ | {"THOLOS_HOME": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server,
        httpx2.Client(timeout=120, trust_env=False) as http,
    ):
        try:
            http.base_url, _, token = server.stdout.readline().strip().partition("/sign-in?token=")
            http.headers["Authorization"] = f"Bearer {token}"
            yield server, http
        finally:
            server.terminate()


def given_panel(size: int) -> list[dict[str, Any]]:
    return [
        {
            "title": f"Resident {n}",
            "background": f"Lives at {n}.",
            "beliefs": [f"Plot {n} is best."],
        }
        for n in range(size)
    ]


def check(name: str, value: float, limit: float, unit: str) -> bool:
    print(
        f"{name:<48}{value:>9.2f} {unit:<3} limit {limit:<5g} {'' if value <= limit else 'MISSED'}"
    )
    return value <= limit
