"""The real server on a free port, and what the tests do with it."""

import json
import ssl
import threading
from contextlib import contextmanager
from urllib.parse import unquote_plus

import httpx2

from tests.conftest import PANEL, QUESTION
from tholos.web.server import listening

STUDY = {"question": QUESTION, "panel": PANEL, "rounds": 2, "embeddings": False}
_DIRECT = {"timeout": 60, "trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


class App:
    """A client that holds the owner's token."""

    def __init__(self, link, root=None):
        self.link = link
        public, _, token = link.partition("/sign-in?token=")
        self.root, self.token = root or public, unquote_plus(token)
        self.http = self.client(Authorization=f"Bearer {self.token}")

    def client(self, **headers):
        return httpx2.Client(base_url=self.root, headers=headers, **_DIRECT)

    def start(self, **fields):
        response = self.http.post("/api/runs", json=STUDY | fields)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def result(self, id):
        return self.http.get(f"/api/runs/{id}").json()

    def events(self, id, **headers):
        """As they arrive, until the run stops."""
        with self.http.stream("GET", f"/api/runs/{id}/events", headers=headers) as response:
            fields = {}
            for line in response.iter_lines():
                name, _, value = line.partition(": ")
                if name:
                    fields[name] = json.loads(value) if name == "data" else value
                elif fields:
                    yield fields
                    fields = {}

    def stopped(self, id):
        list(self.events(id))
        return self.result(id)

    def submit(self, path, files=None, **fields):
        """A form, as a page's script sends it."""
        headers = {"Accept": "application/json"}
        return self.http.post(path, data=fields, files=files, headers=headers)


@contextmanager
def serving(model, base_url):
    with listening("127.0.0.1", 0, model, base_url) as server:
        thread = threading.Thread(target=server.run_until_stopped)
        thread.start()
        try:
            yield App(server.link, f"http://127.0.0.1:{server.site.port}")
        finally:
            server.should_exit = True
            thread.join()


def spawn(cli, model_server, port=0):
    """`tholos serve` in a process of its own."""
    flags = ["--no-browser", "--model", "fake", "--base-url", model_server.url]
    process = cli.start("serve", "--port", port, *flags)
    link = process.stdout.readline().strip()
    assert link, process.stderr.read()
    return process, App(link)
