"""A bundle for a reviewer: read with no server, and verified elsewhere."""

import getpass
import json
import os
import socket
import stat
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

import vlnmon
from bridges.errors import Problem
from bridges.worlds.demo import DEMO100
from tests.browser.test_reading import HOSTILE
from tests.support.lab import REPO, Lab
from tests.support.own import run, write
from tests.support.person import Person, create_link, listed_study, the_way
from vlnmon.sharing.links import Visitor
from vlnmon.sharing.rule import refusal

pytestmark = pytest.mark.slow

KEY = "a-made-up-key-0123456789"
AGENT = f"""
    import getpass, os, socket
    KEY = {KEY!r}
    def play(episode):
        episode.say({HOSTILE + "</script><!--"!r})
        episode.say(f"I am {{getpass.getuser()}} on {{socket.gethostname()}},\\n{{os.getcwd()}},\\nsk-{{'x' * 30}}")
        for actions in ([1, 1, 2], [1] * 6):
            episode.observe()
            episode.step(actions)
        episode.observe()
        episode.stop()
"""
EXPERIMENT = """
    name: pilot
    settings: {episodes: 0-1, rgb_resolution: 64, condition: bare}
    grid: {harness: [baseline, mine]}
"""


def text_in(bundle):
    with zipfile.ZipFile(bundle) as archive:
        names = archive.namelist()
        return "\n".join([*names, *(archive.read(name).decode() for name in names if not name.endswith(".png"))])


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("author")) as lab:
        write(lab, agent_py=AGENT, vlnmon_yaml="harnesses: {mine: {python: agent.py:play}}", pilot_yaml=EXPERIMENT)
        git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
        for command in (["init", "-q"], ["add", "agent.py"], ["commit", "-qm", "An agent"]):
            subprocess.run([*git, *command], cwd=lab.folder, env=lab.env, check=True)
        lab.env["SOME_API_KEY"] = KEY
        lab.vlnmon("experiment", "pilot.yaml")
        yield lab


def test_it_opens_from_disk_with_the_network_off(author, browser, tmp_path):
    author.vlnmon("export", "experiment/pilot", "--to", tmp_path / "paper.zip", "--anonymous")
    zipfile.ZipFile(tmp_path / "paper.zip").extractall(tmp_path / "a folder")
    with browser.new_context(offline=True) as context:
        page, asked, errors = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "a folder/index.html").as_uri())
        expect(page.locator(".vm-paper")).to_contain_text("100.0")
        page.get_by_role("link").last.click()
        page.get_by_role("link", name="Episode 0", exact=True).click()
        expect(page.locator(".log").get_by_text(HOSTILE + "</script><!--", exact=True)).to_be_visible()
        expect(page.locator(".log img").first).to_have_js_property("naturalWidth", 64)
        page.locator(".is-call b", has_text="step").first.click()
        expect(page.locator("output")).to_have_text("Step 3 of 10")
        expect(page.locator(".view img")).to_have_attribute("alt", "obs_0002_step003.png")
        assert page.locator(".map path").count() > 4
        page.keyboard.press("j")
        expect(page.locator("h1")).to_contain_text("episode 1")
    assert not errors and [url for url in asked if "bait" in url or not url.startswith("file:")] == []


def test_it_verifies_in_a_fresh_install_and_overwrites_nothing(author, lab):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", lab.home], cwd=REPO, check=True)
    zipfile.ZipFile(*lab.home.glob("*.whl")).extractall(lab.home / "site")
    lab.env["PYTHONPATH"] = os.fspath(lab.home / "site")
    author.vlnmon("export", "experiment/pilot", "--to", lab.folder / "paper.zip", "--anonymous", "--no-frames")
    assert "one run" in lab.vlnmon("import", "paper.zip", "--name", "theirs", ok=False).stderr
    assert lab.vlnmon("import", "paper.zip").stdout == "experiment/pilot\n"
    assert lab.vlnmon("verify", "experiment/pilot").stdout.count("all 2 scored episodes replay") == 2
    assert lab.vlnmon("table", "experiment/pilot").stdout == author.vlnmon("table", "experiment/pilot").stdout
    assert not list(lab.outputs.rglob("*.png")) and list(lab.outputs.rglob("lab/*/agent.py"))
    assert "exists, so nothing was imported" in lab.vlnmon("import", "paper.zip", ok=False).stderr


def test_no_bundle_holds_a_key_and_an_anonymous_one_tells_of_nobody(author, tmp_path):
    [manifest] = author.outputs.glob("own-mine/*/run.json")
    commit = json.loads(manifest.read_text())["lab"][0]["commit"]
    telling = [str(author.folder), f"I am {getpass.getuser()} ", f" on {socket.gethostname()},", commit]
    for options in ([], ["--anonymous"]):
        author.vlnmon("export", "experiment/pilot", "--to", tmp_path / "paper.zip", *options)
        text = text_in(tmp_path / "paper.zip")
        assert KEY not in text and "sk-xxx" not in text
        assert [each for each in telling if each in text] == ([] if options else telling)


def test_anonymous_runs_stay_apart_and_lose_the_name_in_their_names(lab, tmp_path_factory):
    lab.env["USER"] = "alice"
    (lab.folder / ".settings").mkdir()
    (lab.folder / ".settings/kept.txt").write_text("token=self.tokenizer.eos_token, x@w.T")
    (lab.folder / "alice.png").write_bytes(b"\x89PNG")
    harnesses = "harnesses: {alice-net: {python: agent.py:play, files: [.settings/kept.txt, alice.png]}}"
    write(lab, agent_py="def play(episode): episode.stop()", vlnmon_yaml=harnesses)
    for name in ("alice", "alice_b"):
        run(lab, "alice-net", "--model", f"/checkpoints/{name}/best.pt", name=name)
    said = lab.vlnmon("export", "alice", "alice_b", "--to", "paper.zip", "--anonymous").stderr
    text = text_in(lab.folder / "paper.zip")
    assert "alice" not in text and "checkpoints" not in text and "token=self.tokenizer.eos_token, x@w.T" in text
    assert "might tell: alice.png, vlnmon.yaml." in " ".join(said.split())
    with Lab(tmp_path_factory.mktemp("reviewer")) as reviewer:
        names = reviewer.vlnmon("import", lab.folder / "paper.zip").stdout.split()
        assert names == ["someone-net/someone", "someone-net/someone_b"]
        assert [row["n"] for row in json.loads(reviewer.vlnmon("table", *names, "--format", "json").stdout)] == [1, 1]


def test_a_study_goes_without_its_ids_and_the_page_offers_a_bundle_by_name_only(lab, api, outputs, tmp_path_factory):
    listed_study("people", "demo100", ["marianne", "07"], 1, 0)
    free = Person(api, "bartholomew")
    free.post("start-server")
    free.walk(1, the_way(DEMO100, 1))
    token = create_link("view", "a viewer")
    run(lab, "baseline")
    names = ["study/people", "human/bartholomew/demo100", "baseline/run"]
    reply = api.get("/bundle.zip", params={"result": names, "anonymous": True})
    assert api.get("/bundle.zip", params={"result": str(lab.run_path("run"))}).status_code == 404
    with Lab(tmp_path_factory.mktemp("reviewer")) as reviewer:
        (reviewer.folder / "paper.zip").write_bytes(reply.content)
        text = text_in(reviewer.folder / "paper.zip")
        assert not [word for word in ("marianne", "bartholomew", "/07/", '"07"', token, "links.json") if word in text]
        imported = reviewer.vlnmon("import", "paper.zip").stdout.split()
        assert imported == ["study/people", "human/person2/demo100", "baseline/run"]
        reviewer.vlnmon("verify", *imported[1:])
    assert refusal(Visitor(role="view"), "GET", "/api/bundle.zip", [])


@pytest.mark.parametrize(
    "member", ["outputs/../evil", "outputs/baselines/run/../../../evil", "outputs/links.json", "outputs//tmp/x/evil"]
)
def test_an_import_writes_nothing_but_results(outputs, tmp_path, member):
    with zipfile.ZipFile(tmp_path / "odd.zip", "w") as archive:
        archive.writestr("bundle.json", json.dumps({"results": ["baseline/run"], "anonymous": False, "frames": True}))
        archive.writestr("outputs/baselines/run/summary.json", "{}")
        archive.writestr(member, "x")
    with pytest.raises(Problem, match="no part of a result"):
        vlnmon.import_results(tmp_path / "odd.zip")
    assert {path.name for path in tmp_path.rglob("*")} == {"odd.zip"}


def test_a_link_in_a_bundle_becomes_a_plain_file_and_its_size_has_a_limit(outputs, tmp_path, monkeypatch):
    link = zipfile.ZipInfo("outputs/baselines/run/live_0")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(tmp_path / "odd.zip", "w") as archive:
        archive.writestr("bundle.json", json.dumps({"results": ["baseline/run"], "anonymous": False, "frames": True}))
        archive.writestr(link, str(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(Problem, match="over the limit"):
        patch.setattr("vlnmon.imports.staging.MAX_BYTES", 3)
        vlnmon.import_results(tmp_path / "odd.zip")
    assert vlnmon.import_results(tmp_path / "odd.zip", name="theirs") == ["baseline/theirs"]
    assert (outputs / "baselines/theirs/live_0").read_text() == str(tmp_path)
