"""Made-up keys and names, in every place where a user can put text."""

import contextlib
import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

import vlnmon
from tests.support.lab import until
from tests.support.network import in_own_network
from tests.support.own import SMALL, run, said, write
from tests.support.records import record, write_run
from vlnmon.formats import dumps
from vlnmon.formats.secrets import learn_secrets, without_secrets
from vlnmon.model import Note
from vlnmon.store import RunFolder, Trace

KEYS = {
    "extra": "planted-in-an-extra",
    "short": "hunter22",
    "variable": "planted-in-a-variable",
    "tool": "ghp_" + "Tool1" * 7 + "a",
    "code": "sk-ant-api03-" + "Code2" * 8,
    "said": "AKIA" + "SAID3" * 3 + "A",
    "note": "glpat-" + "Note4" * 4,
    "wide": "AIza" + "Wide5" * 7,
    "cell": "planted-in-a-cell",
}
AGENT = f"""
    import os
    KEY = {KEYS["code"]!r}
    def keep(episode, note: str) -> str:
        "Keep a note."
        return note
    def play(episode):
        episode.say(episode.extra["api_key"][::-1])
        told = [KEY, "AKIA" + "SAID3" * 3 + "A", os.environ["OPENAI_API_KEY_2"], *map(str, episode.extra.values())]
        print(*told)
        episode.think(" and ".join(told))
        episode.call("keep", note="ghp_" + "Tool1" * 7 + "a")
        episode.stop()
"""
LAB = """
    harnesses: {mine: {python: 'agent.py:play', files: [wide.txt]}}
    conditions: {kept: {tools: ['agent.py:keep']}}
"""
PLACES = ("server=gpu3.cs.uni.edu", "at=10.1.2.3:8000", "host=bigbox", "data=/mnt/My Big Drive/jane doe")


def held_in(files):
    return b"\n".join(name.encode() + content.replace(b"\0", b"") for name, content in files).decode("latin-1")


def bundled(lab, *arguments):
    lab.vlnmon("export", *arguments, "--to", "paper.zip")
    with zipfile.ZipFile(lab.folder / "paper.zip") as archive:
        return held_in((name, archive.read(name)) for name in archive.namelist())


def test_no_key_is_stored_or_bundled_and_an_anonymous_bundle_has_no_name(lab, outputs):
    lab.env |= {"OPENAI_API_KEY_2": KEYS["variable"], "USER": "tnovak"}
    cell = {"harness": "mine", "condition": "kept", "episodes": "0", "extra": {"api_key": KEYS["cell"]}}
    write(lab, agent_py=AGENT, vlnmon_yaml=LAB, grid_yaml=json.dumps({"cells": [cell]}))
    (lab.folder / "wide.txt").write_text(f"key: {KEYS['wide']}", encoding="utf-16")
    secrets = [f"--extra=api_key={KEYS['extra']}", f"--extra=password={KEYS['short']}"]
    run(lab, "mine", "--condition=kept", "--model=tnovak-7b", *secrets, *(f"--extra={each}" for each in PLACES))
    assert "--extra api_key=" in lab.vlnmon("resume", "run", "--episodes", "0", ok=False).stderr
    lab.vlnmon("resume", "run", "--episodes", "0", *secrets)
    assert said(lab) == [KEYS["extra"][::-1]]
    lab.vlnmon("experiment", "grid.yaml")
    vlnmon.label("run", 0, KEYS["note"])
    stored = held_in((str(path), path.read_bytes()) for path in outputs.rglob("*") if path.is_file())
    ordinary, anonymous = (bundled(lab, "run", "experiment/grid", *more) for more in ([], ["--anonymous"]))
    assert [name for name, key in KEYS.items() if key in stored + ordinary + anonymous] == []
    names = ["tnovak", "uni.edu", "10.1.2.3", "bigbox", "Big Drive", "jane doe"]
    assert [[name for name in names if name in each] for each in (ordinary, anonymous)] == [names, []]

    [copy] = lab.run_path("run").glob("lab/*/wide.txt")
    copy.write_text(f"An earlier release kept it whole:\n{KEYS['wide']}", encoding="utf-16")
    refusal = lab.vlnmon("export", "run", "--to", "no.zip", ok=False).stderr
    assert "wide.txt holds a key or a password, at line 2" in refusal and not (lab.folder / "no.zip").exists()
    assert KEYS["wide"] not in bundled(lab, "run", "--leave-out", "wide.txt")


@pytest.mark.parametrize("setting", ["briefing", "first_prompt", "model"])
def test_a_key_in_a_setting_that_must_be_stored_whole_is_refused(api, outputs, setting):
    reply = api.post("/coding-agent/start", json={"harness": "baseline", setting: "{instruction} " + KEYS["code"]})
    assert f"The setting {setting} holds a key" in reply.json()["detail"] and not outputs.exists()


def test_placeholders_hashes_and_words_are_no_secrets(outputs, monkeypatch):
    harmless = {"api_key": "EMPTY", "hf_token": "ollama", "openai_api_key": "sk-no-key-required", "key": "instruction"}
    harmless |= {"stop_token": "<|im_end|>", "weights": "ab12" * 16, "secret_file": "/home/someone/secret.txt"}
    harmless |= {"sort_key": "episode_index_v2_long", "api_key_env": "OPENAI_API_KEY", "a": "hf_llama3_8b_instruct"}
    monkeypatch.setenv("CACHE_KEY", "val_unseen_guide")
    learn_secrets(harmless | {"password": "123456"})
    harmless |= {"x": 3.1234567, "split": "val_unseen_guide", "b": "sk-learn-baseline-model", "c": "monkeyJoe.x"}
    text = json.dumps(harmless) + " hf_hub_download_with_retries task-specific-fine-tuning-2 sort(key=len)"
    assert without_secrets(text) == text
    pem = "-----BEGIN RSA PRIVATE KEY-----\nMIIEow1BAAKCAQEA7madeupmadeup\n-----END RSA PRIVATE KEY-----"
    assert "madeup" not in without_secrets(pem)


def test_mips_commit_code_and_login_stay_out_of_an_anonymous_bundle(lab, outputs):
    folder = write_run(outputs, "theirs", [record(0)])
    summary = json.loads((folder / "summary.json").read_text())
    git = {"head": "0123abcd" * 5, "branch": "paper-final"}
    (folder / "summary.json").write_text(json.dumps(summary | {"provenance": {"arm": "minimal", "git": git}}))
    for name in ("code_20260102/runner.py", "codex_home/auth.json", "code_state.json"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("private words")
    (outputs / "codex").mkdir()
    shutil.move(folder, outputs / "codex")
    text = bundled(lab, "theirs", "--anonymous")
    assert "minimal" in text and not any(each in text for each in (*git.values(), "private words"))


def test_a_label_and_a_note_are_saved_apart(outputs):
    trace = Trace(RunFolder(write_run(outputs, "run", [record(0)])), 0)
    vlnmon.label("run", 0, "lost", by="a rule")
    trace.save_note(Note(text="It turned left."))
    [row] = vlnmon.episodes("run")
    assert (row["label"], row["labelled_by"], row["note"]) == ("lost", "a rule", "It turned left.")


def test_keys_in_a_list_a_number_and_a_text_of_settings_are_known(outputs, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEYS", "the-first-of-two,the-second-of-two")
    extra = {"db_password": 987654321, "token": "onlyLettersMadeUp", "cfg": "{api_key: madeup-in-a-text}"}
    learn_secrets(extra)
    assert json.loads(dumps(extra)) == {"db_password": "<secret>", "token": "<secret>", "cfg": "{api_key: <secret>}"}
    code = "postgresql://{user}:{pw}@localhost"
    assert without_secrets(f"the-first-of-two {code}") == f"<secret> {code}"


def test_what_a_command_writes_is_kept_without_its_key(lab):
    lab.env["OPENAI_API_KEY"] = KEYS["variable"]
    script = "import os; open('seen.txt', 'w').write('it is ' + os.environ['OPENAI_API_KEY'])"
    write(lab, vlnmon_yaml=json.dumps({"harnesses": {"other": {"command": [sys.executable, "-c", script]}}}))
    run(lab, "other", ok=False)
    assert (lab.run_path("run") / "workdir_0/seen.txt").read_text() == "it is <secret>"


def memory_of(process):
    with Path(f"/proc/{process.pid}/mem").open("rb", 0) as memory:
        for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
            start, end = (int(each, 16) for each in line.split()[0].split("-"))
            with contextlib.suppress(OSError, OverflowError):
                if " rw-p " in line and end - start < 1 << 28:
                    memory.seek(start)
                    yield memory.read(end - start)


@in_own_network
def test_the_agent_gets_its_extra_on_ray_and_rays_store_does_not(lab):
    write(lab, agent_py="import time\ndef play(episode): episode.say(episode.extra['api_key'][::-1]); time.sleep(600)")
    options = ("--episodes", "0", "--name", "run", "--ray", "local", f"--extra=api_key={KEYS['extra']}", *SMALL)
    lab.spawn("run", "--harness", "agent.py:play", *options)
    assert until(lambda: said(lab), 300) == [KEYS["extra"][::-1]]
    [store] = lab.processes("gcs/gcs_server")
    found = {word for part in memory_of(store) for word in ("NodeWorker", KEYS["extra"]) if word.encode() in part}
    assert found == {"NodeWorker"}
    lab.vlnmon("stop")
