"""Start and stop llama.cpp for a `local:` model.

It runs in a child process: a crash becomes a message, and this process never loads it.
"""

import asyncio
import json
import os
import secrets
import signal
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx2
import psutil

from tholos.errors import TholosError
from tholos.text.plain import clip

CALLS_AT_ONCE = 4
"""llama.cpp's CPU kernels work on four rows at a time; more streams gain little."""
_SLOTS = 6
_MOST_THREADS = 8


@asynccontextmanager
async def serve(path: Path, window: int) -> AsyncIterator[tuple[str, str]]:
    """Yield the server's URL and key."""
    key = secrets.token_urlsafe(24)
    settings = {
        "path": str(path),
        "key": key,
        "tokens": window * CALLS_AT_ONCE,
        "slots": _SLOTS,
        "threads": _threads(),
    }
    with tempfile.TemporaryFile() as log:
        child = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",  # Nothing is imported from the user's folder.
            str(Path(__file__).with_name("llama_server.py")),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            # A brief spin keeps decoding fast, and gives way when another program needs a core.
            env={"GOMP_SPINCOUNT": "10000", **os.environ},
            start_new_session=True,  # Only the parent gets Ctrl-C.
        )
        assert child.stdin and child.stdout
        try:
            child.stdin.write(json.dumps(settings).encode() + b"\n")
            address = (await child.stdout.readline()).decode().strip()
            if not address or not await _becomes_ready(address, child):
                status = await child.wait()
                log.seek(0)
                raise TholosError(_start_failure(path, status, log.read().decode(errors="replace")))
            yield f"{address}/v1", key
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            child.stdin.close()
            await child.wait()


async def _becomes_ready(address: str, child: asyncio.subprocess.Process) -> bool:
    async with httpx2.AsyncClient(trust_env=False) as http:
        while child.returncode is None:
            with suppress(httpx2.TransportError):
                if (await http.get(f"{address}/health")).status_code == 200:
                    return True
            await asyncio.sleep(0.05)
    return False


def _threads() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return min(int(asked), _MOST_THREADS)
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return min(cores, _MOST_THREADS)


def _start_failure(path: Path, status: int, log: str) -> str:
    if status == -signal.SIGILL:
        cause = "this processor lacks AVX2. Use a hosted model or Ollama"
    elif "libgomp" in log:
        cause = "libgomp is missing. Install it (apt install libgomp1)"
    elif "No module named 'xllamacpp'" in log:
        cause = "xllamacpp has no build for this system. Use a hosted model or Ollama"
    else:
        said = clip(log.partition("Traceback")[0] or log[-300:], 300) or f"exit status {status}"
        cause = f"{said}. Check that it is a whole GGUF file and that it fits in memory"
    return f"llama.cpp could not start on {path}: {cause}."
