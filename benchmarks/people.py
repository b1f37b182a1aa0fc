"""500 people answer 50 items, 100 at a time, on the real server. Then it is killed midway.

Each opens their link, consents, saves every item with a reason in a request of its own, with no
pause, and submits. The client is bare sockets, as it shares the cores with the server.
"""

import asyncio
import json
import re
import sys
import tempfile
import time
from collections import defaultdict
from statistics import quantiles
from urllib.parse import urlencode, urlsplit

import httpx2

from benchmarks.command import check, serving

PEOPLE, ITEMS, AT_ONCE = 500, 50, 100


class Load:
    def __init__(self, port: int, kill_after: int = 0, kill=None) -> None:
        self.port, self.kill_after, self.kill = port, kill_after, kill
        self.waits = defaultdict(list)
        self.acknowledged = {}

    async def run(self, invitations: list[dict]) -> None:
        waiting = iter(invitations)
        ends = await asyncio.gather(
            *(self._seat(waiting) for _ in range(AT_ONCE)), return_exceptions=True
        )
        expected = (OSError, EOFError) if self.kill else ()
        if faults := [end for end in ends if end and not isinstance(end, expected)]:
            raise faults[0]

    async def _seat(self, waiting) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)

        async def send(kind: str, path: str, fields: dict | None = None) -> str:
            body, began = urlencode(fields or {}), time.monotonic()
            head = f"Host: localhost\r\nContent-Length: {len(body)}\r\n"
            head += "Content-Type: application/x-www-form-urlencoded\r\n"
            writer.write(
                f"{'POST' if fields else 'GET'} {path} HTTP/1.1\r\n{head}\r\n{body}".encode()
            )
            answer = await reader.readuntil(b"\r\n\r\n")
            text = await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
            assert answer[9:12] in (b"200", b"303"), answer
            self.waits[kind].append(1000 * (time.monotonic() - began))
            return text.decode()

        for person in waiting:
            await self._answer(send, person["panelist"], urlsplit(person["url"]).path)
        writer.close()

    async def _answer(self, send, panelist: str, path: str) -> None:
        await send("page", path)
        await send("consent", f"{path}/consent", {"agree": "on"})
        form = dict(re.findall(r'"hidden" name="(.+?)" value="(.*?)"', await send("page", path)))
        for item in range(1, ITEMS + 1):
            value, text = 1 + (item + int(panelist[1:])) % 9, f"Reason {item} of {panelist}. " * 4
            own = {f"q{item}": value, f"q{item}-text": text}
            shared = {name: form[name] for name in ("round", "page", f"q{item}-seen")}
            told = json.loads(await send("save", f"{path}/save", shared | own))
            form |= own | {f"q{item}-seen": told["items"][str(item)]["seen"]}
            self.acknowledged[panelist, f"i{item}"] = (value, text.strip())
            if len(self.acknowledged) == self.kill_after:
                self.kill()
        await send("submit", path, form)


def start(http: httpx2.Client) -> tuple[str, list[dict]]:
    people = [{"title": f"Person N{n}", "kind": "human"} for n in range(PEOPLE)]
    items = [f"Statement {n}." for n in range(ITEMS)]
    study = {"question": "What matters?", "panel": people, "items": items, "rounds": 2}
    id = http.post("/api/runs", json=study).raise_for_status().json()["id"]
    http.get(f"/api/runs/{id}/events")  # ends once the run waits
    return id, http.get(f"/api/runs/{id}/invitations").json()


def lost(http: httpx2.Client, id: str, load: Load) -> int:
    http.post(f"/runs/{id}/round/close", data={"round": 1})
    answers = http.get(f"/api/runs/{id}").json()["rounds"][0]["answers"]
    stored = {(a["panelist"], a["item"]): (a["value"], a["text"]) for a in answers}
    return sum(stored[key] != answer for key, answer in load.acknowledged.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, serving(folder) as (_, http):
        id, invitations = start(http)
        load, began = Load(http.base_url.port), time.monotonic()
        asyncio.run(load.run(invitations))
        print(f"{len(load.acknowledged) / (time.monotonic() - began):,.0f} saves a second")
        for kind, waits in load.waits.items():
            cuts = quantiles(waits, n=20)
            print(f"{len(waits):>7,} {kind:<8} median {cuts[9]:4.0f} ms, 95th {cuts[18]:4.0f} ms")
        met = [
            check("95th percentile of saves", quantiles(load.waits["save"], n=20)[-1], 250, "ms"),
            check("Answers lost", lost(http, id, load), 0, ""),
        ]
    with tempfile.TemporaryDirectory() as folder:
        with serving(folder) as (server, http):
            id, invitations = start(http)
            load = Load(http.base_url.port, PEOPLE * ITEMS // 2, server.kill)
            asyncio.run(load.run(invitations))
        with serving(folder) as (_, http):
            name = f"Lost, of {len(load.acknowledged):,} acknowledged before a kill"
            met.append(check(name, lost(http, id, load), 0, ""))
    sys.exit(not all(met))
