"""The dashboard on a network, as a second machine sees it: every route, every page, and each kind of link."""

import contextlib
import ctypes
import os
import re
import subprocess

import httpx
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.viewers import rerun
from tests.support.browser import LAPTOP, chromium, press_keys
from tests.support.lab import REPO, until
from tests.support.network import in_own_network
from tests.support.person import Person, create_link
from vlnmon.sharing.guard import Guard
from vlnmon.sharing.links import id_of, revoke

HERE, THERE = "10.77.0.1", "10.77.0.2"
PAGES = [path.stem for path in (REPO / "pages").glob("*.py")]
FILLED = {"run": "secret_run", "index": 0, "name": "obs_0001_step000.png", "action": "archive", "suffix": "html"}
FILLED |= {"script": "Telugu"}
CLONE_NEWNET = 0x40000000


@contextlib.contextmanager
def second_machine():
    """Yields a context in which this thread, and what it starts, is in another namespace, joined to ours by a cable."""

    def enter(namespace):
        assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0

    holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE)
    until(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != os.readlink("/proc/self/ns/net"))  # noqa: PTH115
    with holder, open("/proc/self/ns/net") as ours, open(f"/proc/{holder.pid}/ns/net") as theirs:  # noqa: PTH123

        @contextlib.contextmanager
        def there():
            enter(theirs)
            try:
                yield
            finally:
                enter(ours)

        cable = f"ip link add near type veth peer name far netns {holder.pid}"
        cable += f"; ip addr add {HERE}/24 dev near; ip link set near up"
        subprocess.run(["sh", "-ec", cable], check=True)
        with there():
            subprocess.run(
                ["sh", "-ec", f"ip addr add {THERE}/24 dev far; ip link set far up; ip link set lo up"], check=True
            )
        yield there


def files(outputs):
    return {path: path.read_bytes() for path in outputs.rglob("*") if path.is_file()}


def check_routes(url, routes, tokens, outputs):
    def ask(role, method, path, participant=None):
        headers = {"Authorization": f"Bearer {tokens.get(role, 'wrong')}"} if role else {}
        query = {"source": "baseline"} | ({"participant": participant} if participant else {})
        return http.request(
            method, f"{url}{path}", params=query, headers=headers, json={} if method == "POST" else None
        )

    before = files(outputs)
    with httpx.Client(trust_env=False) as http:
        for method, path in routes:
            for nobody in (None, "wrong"):
                reply = ask(nobody, method, path)
                assert reply.status_code == 403 and "for a link" in reply.text, path
            changes_or_holds_code = method != "GET" or path == "/api/bundle.zip"
            assert (ask("view", method, path, "bob").status_code == 403) == changes_or_holds_code, path
            if path.startswith("/api"):
                assert ask("participant", method, path, "bob").status_code == 403, path
                assert path.startswith("/api/human/") or ask("participant", method, path).status_code == 403, path
        assert files(outputs) == before
        assert ask("participant", "GET", "/api/human/status").json()["episodes"] == []
        assert ask("participant", "GET", "/api/human/status", "ann").is_success
        assert ask("control", "POST", "/api/coding-agent/stop").is_success
        named = {"Authorization": f"Bearer {tokens['view']}", "Host": "lab.example"}
        assert http.get(f"{url}/api/coding-agent/status", headers=named).is_success
        assert (
            http.get(f"{url}/api/coding-agent/status", headers=named | {"Origin": "http://x.example"}).status_code
            == 403
        )
        assert http.get(url, headers={"Host": "localhost", "x-vlnmon-visitor": "owner"}).status_code == 403


def check_pages(browser, url, tokens, outputs):
    before = files(outputs)
    for role in (None, "view", "participant"):
        page = browser.new_context(viewport=LAPTOP).new_page()
        if role:
            page.goto(f"{url}/?token={tokens[role]}")
            assert "token" not in page.url
        for name in PAGES:
            page.goto(f"{url}/{name}?participant=bob&run=secret_run&episode=0")
            if role is None:
                expect(page.locator("body")).to_contain_text("for a link")
            elif role == "view":
                expect(
                    page.locator(".vm-welcome" if name == "experiments" else ".js-plotly-plot").first
                ).to_be_attached()
                changing = re.compile("^(Run|Stop|Archive|Resume|Note|Start Session|Create|Revoke|Take over|Check)")
                assert not page.locator("button, a").filter(has_text=changing).count(), name
            else:
                expect(page.get_by_text("0 of 100 tested")).to_be_visible()
                assert not re.search("secret_run|bob|Monitor|Board", page.locator("body").inner_text()), name
        assert files(outputs) == before
        if role == "participant":
            page.goto(url)
            page.get_by_role("button", name="Start Session").click()
            press_keys(page, "ArrowUp")
            assert {
                path.parent.parts[-2] for path in files(outputs).keys() - before.keys() if path.suffix == ".jsonl"
            } == {"ann"}
        page.context.close()


@in_own_network
def test_from_a_second_machine(lab, outputs):
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "secret_run")
    tokens = {role: create_link(role, "ann") for role in ("view", "participant", "control")}
    with second_machine() as there:
        dashboard = lab.dashboard("--share", base="lab")
        bob = Person(dashboard.http, "bob")
        bob.post("start-server")
        bob.walk(0, [1])
        paths = dashboard.http.get("/openapi.json").json()["paths"]
        routes = [
            (method.upper(), "/api" + path.format(**FILLED)) for path, methods in paths.items() for method in methods
        ]
        routes += [
            ("GET", path)
            for path in ("/", "/api/docs", "/api/openapi.json", "/_stcore/health", "/media/x", "/favicon.png")
        ]
        assert len(routes) > 25
        url, stream = f"http://{HERE}:{dashboard.port}/lab", f"ws://{HERE}:{dashboard.port}/lab/_stcore/stream"
        assert httpx.get(f"{url}/api/coding-agent/status", trust_env=False).is_success
        with there(), chromium() as browser:
            check_routes(url, routes, tokens, outputs)
            check_pages(browser, url, tokens, outputs)
            with pytest.raises(WebSocketException):
                connect(stream, proxy=None)
            with connect(
                stream, proxy=None, additional_headers={"Authorization": f"Bearer {tokens['view']}"}
            ) as socket:
                rerun(socket)
                revoke(id_of(tokens["view"]))
                with pytest.raises(WebSocketException):
                    rerun(socket), rerun(socket)
    kept = b"".join([*files(outputs).values(), (lab.folder / "dashboard.log").read_bytes()])
    assert not any(token.encode() in kept for token in tokens.values())


def test_a_token_guards_the_owner_too_and_the_share_page_gives_links_that_outlast_a_restart(lab, page):
    lab.env["VLNMON_TOKEN"] = "the owner's secret"
    dashboard = lab.dashboard()
    assert dashboard.http.get("/coding-agent/status").status_code == 403
    assert dashboard.http.get("/coding-agent/status", headers={"Authorization": "Bearer the owner's secret"}).is_success
    page.goto(re.search(r"The owner's link: (\S+)", (lab.folder / "dashboard.log").read_text())[1])
    page.get_by_role("link", name="Share").click()
    page.get_by_role("button", name="Create link").click()
    viewer = {"token": page.locator("code").inner_text().rpartition("=")[2]}
    dashboard.kill()
    http = lab.dashboard(port=dashboard.port).http
    assert http.get("/coding-agent/runs", params=viewer).is_success
    page.reload()
    page.get_by_role("button", name="Revoke").click()
    until(lambda: http.get("/coding-agent/runs", params=viewer).status_code == 403)


def test_a_proxy_is_not_the_machine_and_a_large_request_is_refused(lab):
    http = lab.dashboard().http
    for header in ("X-Forwarded-For", "Forwarded", "X-Real-IP"):
        assert http.get("/coding-agent/status", headers={header: "127.0.0.1"}).status_code == 403
    assert http.post("/coding-agent/start", json={"briefing": "x" * 2_000_000}).status_code == 413
    assert http.get("/docs").headers["x-frame-options"] == "SAMEORIGIN"
    assert "https://" not in http.get("/docs").text


def test_a_rerun_that_has_lost_its_socket_is_nobodys(outputs, monkeypatch):
    for guarded, buttons in ((False, True), (True, False)):
        monkeypatch.setattr(Guard, "in_use", guarded)
        page = AppTest.from_string(
            "from vlnmon.ui.shell import visitor\nfrom vlnmon.ui.share import panel\nvisitor.current()\npanel.form()"
        ).run(timeout=60)
        assert (bool(page.button), list(page.exception)) == (buttons, [])
