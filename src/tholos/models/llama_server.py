"""The child process that serves a GGUF file with llama.cpp.

It reads its settings as one line of JSON, prints its address, and ends when its standard
input closes, so it cannot outlive a parent that was killed.
"""

import json
import os
import sys
import threading


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    watchdog = threading.Thread(target=_end_with_parent, daemon=True)
    watchdog.start()
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [settings["key"]]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 1
    params.warmup = False
    params.n_ctx = settings["tokens"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    # Each slot keeps one conversation's prefix, so a later round reads only what is new.
    params.n_parallel = settings["slots"]
    params.slot_prompt_similarity = 0.3
    params.kv_unified = True
    params.cache_idle_slots = False
    params.cache_ram_mib = 512
    params.flash_attn_type = xllamacpp.llama_flash_attn_type(0)
    params.enable_reasoning = 0
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    watchdog.join()


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
