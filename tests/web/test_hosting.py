"""The server behind a proxy: its public address, its limits on guessing, and its output."""

import logging
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from starlette.exceptions import HTTPException
from starlette.requests import Request

import tholos
from tests.conftest import PANEL
from tests.web.serving import serving
from tholos.links.tokens import base_url
from tholos.store import people
from tholos.store.database import StoreError, home
from tholos.web import attempts
from tholos.web.attempts import MOST_FAILURES, Attempts

URL, HOST = "https://delphi.example.org", {"Host": "delphi.example.org"}
ASK = {"question": "Why?", "protocol": "debate", "debate_rounds": "1"}
WITH_A_PERSON = {"panel": [*PANEL[:2], {"title": "Councillor", "kind": "human"}], "items": ["Yes."]}


@pytest.fixture
def hosted(server, monkeypatch):
    """Start a server with these variables. Its clients stand where the proxy would."""
    with ExitStack() as stack:

        def start(**variables):
            for name, value in ({"THOLOS_URL": URL} | variables).items():
                monkeypatch.setenv(name, value)
            return stack.enter_context(serving("fake", server.url))

        yield start


def client_at(app, address, **headers):
    return app.client(**{"X-Forwarded-For": address}, **headers)


def cookie_of(app):
    signed_in = app.client().get("/sign-in", params={"token": app.token})
    return {"Cookie": signed_in.headers["set-cookie"].partition(";")[0]}


def private_path(app):
    id = app.stopped(app.start(**WITH_A_PERSON))["id"]
    (invitation,) = app.http.get(f"/api/runs/{id}/invitations").json()
    assert invitation["url"].startswith(f"{URL}/p/")
    return invitation["url"].removeprefix(URL)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("", "http://127.0.0.1:8421"),
        (" HTTPS://Delphi.Example.org:443/ ", URL),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
        ("http://[0::1]:80", "http://[::1]"),
    ],
)
def test_the_address_is_spelled_as_a_browser_spells_it(monkeypatch, given, meant):
    monkeypatch.setenv("THOLOS_URL", given)
    assert base_url() == meant


@pytest.mark.parametrize(
    "given",
    ["example.org", "ftp://a.org", f"{URL}/delphi", f"{URL}:0", "https://a:b@c", "https://a..b"],
)
def test_an_address_that_cannot_be_served_is_refused(monkeypatch, given):
    monkeypatch.setenv("THOLOS_URL", given)
    with pytest.raises(tholos.InputError, match="THOLOS_URL must be like"):
        base_url()


def test_the_public_name_and_origin_are_accepted_and_no_others(hosted):
    app = hosted()
    assert app.link.startswith(f"{URL}/sign-in?token=")
    given = app.client(**HOST).get("/sign-in", params={"token": app.token}).headers["set-cookie"]
    assert given.startswith("__Host-") and "Secure" in given

    browser = app.client(**cookie_of(app))
    assert browser.get("/", headers={"Host": "example.org"}).status_code == 400
    for origin in ("http://delphi.example.org", f"{URL}:444", "https://example.org", "null"):
        assert browser.post("/runs", data=ASK, headers=HOST | {"Origin": origin}).status_code == 403
    for host in (HOST, {}):  # some proxies pass the Host on, and some put their own
        assert browser.post("/runs", data=ASK, headers=host | {"Origin": URL}).status_code == 303


DOORS = {
    "form": lambda client, token: client.post("/sign-in", data={"token": token}),
    "link": lambda client, token: client.get("/sign-in", params={"token": token}),
    "bearer": lambda client, token: client.get("/", headers={"Authorization": f"Bearer {token}"}),
}


@pytest.mark.parametrize("door", DOORS)
def test_a_guesser_must_wait_and_shuts_nobody_else_out(hosted, monkeypatch, door):
    app, knock = hosted(THOLOS_TOKEN="short"), DOORS[door]
    cookie, stranger = cookie_of(app), client_at(app, "192.0.2.1")
    assert {knock(stranger, n).status_code for n in range(MOST_FAILURES)} == {401}

    for guess in ("wrong", "short"):
        refused = knock(stranger, guess)
        assert (refused.status_code, "set-cookie" in refused.headers) == (429, False)
        assert 0 < int(refused.headers["retry-after"]) <= 60
    # A proxy adds the address that it sees to whatever the client claims.
    assert knock(client_at(app, "192.0.2.9, 192.0.2.1"), "short").status_code == 429
    assert knock(client_at(app, "192.0.2.2"), "short").status_code < 400
    assert knock(client_at(app, "192.0.2.1", **cookie), "short").status_code < 400

    later = time.monotonic() + 60
    monkeypatch.setattr(attempts, "time", SimpleNamespace(monotonic=lambda: later))
    assert knock(stranger, "short").status_code < 400


def test_without_a_proxy_a_claimed_address_is_ignored_and_a_long_token_never_waits(app):
    for knock in (DOORS["form"], DOORS["bearer"]):
        tries = [knock(client_at(app, f"192.0.2.{n}"), "wrong") for n in range(MOST_FAILURES + 1)]
        assert tries[-1].status_code == 429
        assert knock(app.client(), app.token).status_code < 400


def test_a_cookie_cannot_be_made_from_the_token_alone(hosted):
    first = cookie_of(hosted(THOLOS_TOKEN="short"))["Cookie"].partition("=")[2]
    assert cookie_of(hosted())["Cookie"].endswith(first)
    (home() / "token").unlink()
    assert not cookie_of(hosted())["Cookie"].endswith(first)


def test_unknown_links_are_limited_and_a_valid_one_always_opens(hosted):
    app = hosted()
    path, shared = private_path(app), client_at(app, "192.0.2.1")
    tries = [shared.get(f"/p/{people.new_token()}") for _ in range(MOST_FAILURES + 1)]
    assert [each.status_code for each in tries] == [404] * MOST_FAILURES + [429]
    assert "retry-after" in tries[-1].headers and "who invited you" in tries[-1].text
    assert shared.get(path).status_code == 200


def test_clients_are_counted_by_network_and_the_oldest_are_forgotten(monkeypatch):
    monkeypatch.setattr(attempts, "MOST_FAILURES", 1)
    monkeypatch.setattr(attempts, "MOST_CLIENTS", 3)
    counted = Attempts()

    def waits(address):
        request = Request({"type": "http", "client": (address, 0)})
        try:
            counted.check(request, "link", failed=True, advice="")
        except HTTPException:
            return True
        return False

    pairs = ["2001:db8::1", "2001:db8::2", "192.0.2.1", "::ffff:192.0.2.1", "nonsense", "more"]
    assert list(map(waits, pairs)) == [False, True] * 3
    assert list(map(waits, ["2001:db8:1::1", "2001:db8::1"])) == [False, False]


@pytest.mark.parametrize("fault", [KeyError, StoreError])
def test_a_fault_shows_no_token_in_the_output_and_no_detail_to_a_panelist(
    server, monkeypatch, capsys, fault
):
    def fail(connection, tokens):
        (token,) = tokens
        raise fault(f"inside: {token}, /p/{token[:-1]} and a&b")

    monkeypatch.setenv("THOLOS_TOKEN", "a&b")
    monkeypatch.setattr(people, "by_tokens", fail)
    with serving("fake", server.url) as app:
        response = app.client().get(f"/p/{people.new_token()}")
        logging.getLogger("any.library").warning("at %s", app.link)
        background = threading.Thread(target=fail, args=[None, [people.new_token()]])
        background.start()
        background.join()

    assert response.status_code >= 500 and "inside" not in response.text
    output = capsys.readouterr().err
    assert output.count("inside: [token], /p/[token] and [token]") == 2
    assert "?token=[token]\n" in output
