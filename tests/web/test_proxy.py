"""The Caddyfile in docs/hosting.md, in front of the real command."""

import os
import re
import shutil
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from tests.conftest import PANEL, unavailable
from tests.postgres import free_port
from tests.web.serving import STUDY
from tholos.web.attempts import MOST_FAILURES

MANUAL = (Path(__file__).parents[2] / "docs/hosting.md").read_text()
NAME = "delphi.example.org"
# It listens on loopback only, signs its own certificate, and touches nothing outside its folder.
CONTAINED = "admin off\nskip_install_trust\nauto_https disable_redirects\n"


@contextmanager
def caddy(port, upstream):
    """Yields a client that checks the certificate, as if the name pointed at this machine."""
    if not shutil.which("caddy"):
        unavailable("Caddy is not on the PATH.")
    (recipe,) = re.findall(r"```caddyfile\n\{\n(.*?)```", MANUAL, re.DOTALL)
    recipe = recipe.replace(f"{NAME} {{", f"{NAME}:{port} {{\nbind 127.0.0.1\ntls internal")
    Path("Caddyfile").write_text("{\n" + CONTAINED + recipe.replace(":8421", f":{upstream}"))
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(Path.cwd()))
    with Path("caddy.log").open("w") as log:
        process = subprocess.Popen(["caddy", "run"], env=os.environ | folders, stderr=log)
    try:
        yield _once_it_answers(process, port)
    finally:
        process.kill()
        process.wait()


def _once_it_answers(process, port):
    for _ in range(600):
        assert process.poll() is None, Path("caddy.log").read_text()
        with suppress(OSError, httpx2.TransportError):
            client = httpx2.Client(
                base_url=f"https://127.0.0.1:{port}",
                headers={"Host": f"{NAME}:{port}"},
                verify=ssl.create_default_context(cafile="caddy/pki/authorities/local/root.crt"),
                event_hooks={"request": [lambda sent: sent.extensions.update(sni_hostname=NAME)]},
                trust_env=False,
                timeout=30,
            )
            client.get("/healthz")
            return client
        time.sleep(0.05)
    raise AssertionError(Path("caddy.log").read_text())


def test_the_recipe_serves_live_pages_and_logs_no_token(cli, server, gate, monkeypatch):
    port, upstream = free_port(), free_port()
    url = f"https://{NAME}:{port}"
    monkeypatch.setenv("THOLOS_URL", "https://overridden.example.org")
    flags = ["--no-browser", "--model", "fake", "--base-url", server.url]
    tholos = cli.start("serve", "--port", upstream, "--url", url, *flags)
    sign_in = tholos.stdout.readline().strip().removeprefix(url)
    server.script = lambda call: None if gate.wait(30) else ""

    with caddy(port, upstream) as owner:
        assert owner.get(sign_in, follow_redirects=True).url.path == "/"
        owner.headers["Origin"] = url
        panel = [*PANEL[:2], {"title": "Councillor", "kind": "human"}]
        id = owner.post("/api/runs", json=STUDY | {"panel": panel, "items": ["Yes."]}).json()["id"]

        with owner.stream("GET", f"/runs/{id}/live") as stream:  # which never ends by itself
            views = (line for line in stream.iter_lines() if line.startswith("data:"))
            first = next(views)
            gate.set()
            assert any(view != first for view in views)
        owner.get(f"/api/runs/{id}/events")
        private = owner.get(f"/api/runs/{id}/invitations").json()[0]["url"].removeprefix(url)
        assert owner.get(private).status_code == 200

        for n in range(MOST_FAILURES + 1):  # the proxy replaces what a client says of itself
            guess = owner.get("/p/wrong", headers={"X-Forwarded-For": f"192.0.2.{n}"})
        assert guess.status_code == 429

        tholos.kill()
        said = tholos.communicate()[1]
        for path in (sign_in, private):
            assert owner.get(path, headers={"Referer": url + path}).status_code == 502

    logged = Path("caddy.log").read_text()
    assert logged.count("http.log.error") >= 2
    for secret in (sign_in.partition("=")[2], private.removeprefix("/p/"), *owner.cookies.values()):
        assert secret not in logged + said
