"""The real server, before any browser has connected."""

import json
import re
import subprocess

import httpx

from tests.support.lab import until
from tests.support.model import step


def test_curl_starts_a_run_with_or_without_a_content_type(lab, model):
    model.script = [step(0), step(0)]
    dashboard = lab.dashboard()
    for header in ([], ["-H", "Content-Type: application/json"], ["-H", "Content-Type:"]):
        curl = [
            "curl",
            "-s",
            "-X",
            "POST",
            f"{dashboard.url}/api/coding-agent/start",
            "-d",
            '{"episodes": "0"}',
            *header,
        ]
        name = json.loads(subprocess.run(curl, capture_output=True, env=lab.env).stdout)["run_name"]
        assert re.fullmatch(r"ui_\d{8}_\d{6}", name)
        until(lambda: dashboard.state() not in ("starting", "running"))
        status = dashboard.http.get("/coding-agent/status").json()
        assert (status["state"], status["run_name"], status["aggregate"]["episode_count"]) == ("finished", name, 1)
        assert (status["config"]["max_turns"], status["config"]["condition"], status["config"]["split"]) == (
            80,
            "nav",
            "demo100",
        )


def test_it_listens_on_loopback_and_refuses_other_websites(lab):
    dashboard = lab.dashboard(base="lab/vln")
    [server] = lab.processes("streamlit")
    assert {each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
    for headers in (
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.org"},
    ):
        assert (
            dashboard.http.post("/coding-agent/start", json={"harness": "baseline"}, headers=headers).status_code == 403
        )
        assert httpx.get(f"{dashboard.url}/", headers=headers, trust_env=False).status_code == 403
    assert dashboard.state() == "idle"
    assert dashboard.http.post(
        "/coding-agent/stop", headers={"Origin": f"http://127.0.0.1:{dashboard.port}"}
    ).json() == {"ok": True}
    assert "/coding-agent/start" in dashboard.http.get("/openapi.json").json()["paths"]
