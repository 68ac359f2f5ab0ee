"""The files that a lab's code uses are part of a run, and a command is given only its own."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import vlnmon
from bridges.guest.files import counts
from tests.support.own import run, said, write
from tests.support.records import record, write_run, write_split
from tests.support.runs import Stored
from vlnmon.formats.journal import read_used
from vlnmon.lab import digests

WEIGHTED = """
    from pathlib import Path
    def play(episode):
        episode.step([1] * int(Path(f"{episode.extra['size']}.pt").read_text()) + [0])
"""
EXPERIMENT = {"settings": {"harness": "mine", "split": "demo100", "episodes": "0", "rgb_resolution": 64}}


def used(lab, name="run"):
    return read_used(lab.run_path(name) / "files.jsonl")


def write_experiment(lab, agent, **more):
    write(lab, agent_py=agent, vlnmon_yaml="harnesses: {mine: {python: agent.py:play}}")
    write(lab, e_yaml=json.dumps(EXPERIMENT | more))


def test_other_weights_are_another_experiment_and_the_old_ones_bring_the_old_table_back(lab, outputs):
    def lengths():
        return [row["path_length_mean"] for row in vlnmon.table("experiment/e")]

    write_experiment(lab, WEIGHTED, grid={"extra": [{"size": "small"}, {"size": "large"}]})
    write(lab, small_pt="1", large_pt="2")
    lab.vlnmon("experiment", "e.yaml")
    write(lab, large_pt="3")
    assert "the files of extra=size:large (large.pt)" in lab.vlnmon("experiment", "e.yaml", ok=False).stderr
    assert "large.pt" in lab.vlnmon("resume", "e_size-large_r1", "--episodes", "0", ok=False).stderr
    lab.vlnmon("experiment", "e.yaml", "--replay-changed")
    assert lengths() == pytest.approx([0.25, 0.75]) and len(list(outputs.glob("own-mine/*"))) == 3
    both = "e_size-large_r1", "e_size-large_r1_2"
    assert [row["repeats"] for row in vlnmon.board(*both)] == [[], []] and "file large.pt" in vlnmon.table(*both)[0]
    assert list(vlnmon.compare(*both)["settings_that_differ"]) == ["file large.pt"]
    write(lab, large_pt="2")
    assert "scored already" in lab.vlnmon("experiment", "e.yaml").stderr and lengths() == pytest.approx([0.25, 0.5])
    lab.vlnmon("export", "experiment/e", "--to", "paper.zip")
    assert not list(outputs.rglob("*.pt")) and ".pt" not in str(zipfile.ZipFile(lab.folder / "paper.zip").namelist())


def test_what_is_opened_mapped_or_named_is_hashed_and_nothing_else(lab, outputs):
    agent = """
        import ctypes, importlib, os, sqlite3, ssl, subprocess, tempfile
        import numpy
        from safetensors.numpy import load_file

        class Agent:
            def __init__(self):
                libc = ctypes.CDLL(None)
                libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t] + [ctypes.c_int] * 3 + [ctypes.c_long]
                libc.mmap(None, 1, 1, 1, file := libc.open(b"mapped.gguf", 0), 0)
                libc.close(file)
                libc.close(libc.open(b"unseen.onnx", 0))
                load_file("model.safetensors")
                numpy.memmap("table.npy")
                sqlite3.connect("file:map.db?mode=ro", uri=True).close()
                open("key_landmarks.json").read()
                importlib.import_module("plug" + "in")
                for name in (".env", "openai_key.txt", "/etc/hosts", os.path.expanduser("~/.netrc")):
                    open(name).read()

            def play(self, episode):
                with open("agent.log", "a") as log, tempfile.NamedTemporaryFile() as scratch:
                    log.write(open(scratch.name).read() + "played")
                with sqlite3.connect("cache.db") as cache:
                    cache.execute("create table if not exists seen (text)")
                    cache.execute("insert into seen values ('more')")
                subprocess.run("date +%N > out/native.txt; date +%N > made.txt", shell=True)
                open("made.txt").read()
                episode.stop()
    """
    write(lab, agent_py=agent, plugin_py="", mapped_gguf="x", unseen_onnx="x", table_npy="x", openai_key_txt="sk")
    for name in (".env", "home/.netrc", "ckpt/shard.bin", "out/native.txt", "key_landmarks.json", "map.db"):
        (lab.folder / name).parent.mkdir(exist_ok=True)
        (lab.folder / name).write_text("")
    save_file({"w": np.zeros(3)}, lab.folder / "model.safetensors")
    run(lab, "agent.py:Agent", "--model", "ckpt", "--extra", "to=out", "--extra", "in=.", episodes="0-1")
    wanted = {"mapped.gguf", "model.safetensors", "table.npy", "plugin.py", "ckpt/shard.bin", "ckpt/"}
    assert used(lab).read.keys() == wanted | {"key_landmarks.json", "map.db"}
    lab.vlnmon("resume", "run", "--episodes", "0")
    (lab.folder / "ckpt/more.bin").touch()
    assert "began: ckpt/." in lab.vlnmon("resume", "run", "--episodes", "0", ok=False).stderr


def test_a_file_that_one_run_wrote_and_another_read_is_named_on_both_rows(lab, outputs):
    agent = """
        from pathlib import Path
        def play(episode):
            memory = Path("memory.txt")
            Path("agent.log").open("a").write("played")
            memory.write_text((memory.read_text() if memory.exists() else "") + "more")
            episode.stop()
    """
    write_experiment(lab, agent, grid={"model": ["a", "b"]})
    lab.vlnmon("experiment", "e.yaml")
    assert [row["caveats"] for row in vlnmon.table("experiment/e")] == [
        ["e_a_r1: It wrote memory.txt, which mine/e_b_r1 read."],
        ["e_b_r1: It read memory.txt, which mine/e_a_r1 wrote."],
    ]
    assert "memory.txt" in vlnmon.board("e_a_r1")[0]["notes"][0]
    assert "scored already" in lab.vlnmon("experiment", "e.yaml").stderr


def test_scratch_files_and_logs_raise_no_alarm_and_downloaded_weights_are_still_watched(lab, outputs):
    agent = """
        import os, time
        from pathlib import Path
        def play(episode):
            os.system("date +%N > frame.jpg")
            Path(f"logs/{time.time()}.txt").write_text(Path("frame.jpg").read_text())
            if not Path("w.pt").exists():
                Path("w.pt").write_text("1")
            episode.step([1] * int(Path("w.pt").read_text()) + [0])
    """
    (lab.folder / "logs").mkdir()
    write_experiment(lab, agent, grid={"extra": [{"to": "logs"}]}, repeats=3)
    lab.vlnmon("experiment", "e.yaml")
    assert {re.search(r"It \w+ (.*), which", each)[1] for each in vlnmon.table()[0]["caveats"]} == {"w.pt"}
    shutil.move(lab.run_path("e_to-logs_r2"), lab.home)
    lab.vlnmon("experiment", "e.yaml")
    write(lab, w_pt="2")
    assert "(w.pt)" in lab.vlnmon("experiment", "e.yaml", ok=False).stderr
    assert "began: w.pt" in lab.vlnmon("resume", "e_to-logs_r1", ok=False).stderr


def test_a_retest_with_other_code_and_weights_leaves_the_experiment_as_it_was(lab, outputs):
    write_experiment(lab, WEIGHTED, grid={"extra": [{"size": "w"}]})
    write(lab, w_pt="1")
    lab.vlnmon("experiment", "e.yaml")
    write(lab, w_pt="2", agent_py=WEIGHTED + "    # mended")
    lab.vlnmon("resume", "e_size-w_r1", "--episodes", "0", "--changed-code")
    write(lab, w_pt="1", agent_py=WEIGHTED)
    assert "scored already" in lab.vlnmon("experiment", "e.yaml").stderr
    stored = Stored("e_size-w_r1")
    assert [each["metrics"]["path_length"] for each in stored.discarded] == [pytest.approx(0.5)]
    assert stored.manifest["resumed_with"][0]["retested_with"] and len(vlnmon.table()[0]["caveats"]) == 1


def test_a_file_outside_the_lab_is_hashed_if_it_is_named_and_an_anonymous_bundle_hides_its_path(lab, outputs):
    (folder := lab.home / ".cache/Jane Doe").mkdir(parents=True)
    (folder / "index.pkl").write_text("1")
    (lab.folder / "ckpt").mkdir()
    (lab.folder / "ckpt/linked").symlink_to(folder)
    (lab.home / "janedoe.pt").touch()
    write(lab, agent_py=f"def play(episode):\n    open({str(lab.home / 'janedoe.pt')!r}).close()\n    episode.stop()")
    run(lab, "agent.py:play", "--model", "ckpt", "--extra", f"index={folder}/index.pkl")
    assert {Path(name).name for name in used(lab).read} == {"ckpt", "index.pkl", "janedoe.pt"}
    assert len(used(lab).read) == 4
    journal = lab.run_path("run") / "files.jsonl"
    journal.write_text(journal.read_text().replace('"home/', '"~/'))  # this lab's home lies in its folder
    lab.vlnmon("export", "run", "--to", "paper.zip", "--anonymous")
    kept = zipfile.ZipFile(lab.folder / "paper.zip").read("outputs/own-agent.play/run/files.jsonl")
    assert b"doe" not in kept.lower() and b"ckpt/linked/index.pkl" in kept


def test_weights_that_are_replaced_during_a_run_halt_it_and_score_nothing(lab, outputs):
    swapping = WEIGHTED.replace("def play(episode):", "def play(episode):\n        swap()")
    swap = """
    import os
    def swap(seen=[]):
        seen.append(os.system("echo 2 > w.pt") if len(seen) == 1 else None)
    """
    write(lab, agent_py=swapping + swap, w_pt="1")
    told = run(lab, "agent.py:play", "--extra", "size=w", episodes="0-2", ok=False).stderr
    assert "w.pt changed during the run" in told and len(Stored("run").scored) == 1
    lab.vlnmon("resume", "run", "--changed-code")
    [row] = vlnmon.board()
    assert row["scored"] == 3 and "several versions of w.pt" in " ".join(row["notes"])


def test_a_large_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    reads, read = [], digests.read_digest
    monkeypatch.setattr(digests, "read_digest", lambda path: reads.append(path) or read(path))
    (weights := tmp_path / "w.pt").write_bytes(bytes(2 << 20))
    first, status = digests.digest(weights), weights.stat()
    assert (digests.digest(weights), len(reads)) == (first, 1)
    weights.write_bytes(b"\1" * (2 << 20))
    os.utime(weights, ns=(status.st_atime_ns, status.st_mtime_ns))  # as `cp -p` leaves it
    assert digests.digest(weights) != first


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        *((name, True) for name in ("tokenizer.json", "special_tokens_map.json", "keys.npy", "/opt/models/w.pt")),
        *((name, True) for name in ("token_ids.json", "stop_token.txt", "answer_key.json", "/dev/shm/w.pth.tar")),
        ("~/.cache/huggingface/hub/m/model.safetensors", True),
        *((name, False) for name in ("api_keys.json", "openai_api_key_2.txt", "hf_token", "client_secret.json")),
        *((name, False) for name in (".env.local", "token", "secrets.yaml", ".git/HEAD", "~/.cache/matplotlib/f.json")),
        (f"{sys.prefix}/share/x", False),
    ],
)
def test_which_files_count(path, wanted):
    lab = Path("/usr/src/app")
    assert counts(lab / Path(path).expanduser(), lab) == wanted


def test_a_command_has_the_labs_files_and_neither_the_goal_nor_a_key(lab, outputs):
    client = """
        import os, httpx
        print(*sorted(f"{place}/{name}" for place, _, names in os.walk(".", followlinks=True) for name in names))
        print(os.environ["PWD"] == os.getcwd(), open("notes.md").read())
        open("notes.md", "a").write("learnt")
        open("memory.db", "a").write("learnt")
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "observe"}}
        httpx.post(os.environ["VLNMON_MCP_URL"], json=call, headers={"Accept": "application/json"})
    """
    entry = {"command": ["python", "client.py", f"--weights={lab.folder}/w.pt"]}
    write(lab, client_py=client, notes_md="given", vlnmon_yaml=json.dumps({"harnesses": {"cli": entry}}))
    write(lab, memory_db="x" * 6_000_000, w_pt="1")
    write_run(lab.folder / "reviewed", "theirs", [record(0)])
    write_split(lab.folder / "data", "val_unseen")
    for name in (".env", ".git/config", "sub/.env", "sub/prompt.txt"):
        (lab.folder / name).parent.mkdir(exist_ok=True)
        (lab.folder / name).write_text("")
    for name, target in (("results", outputs), ("sub/up", lab.folder), ("keys", lab.folder / ".env")):
        (lab.folder / name).symlink_to(target)
    run(lab, "cli", episodes="0-1")
    for index in (0, 1):
        listed = "./client.py ./memory.db ./notes.md ./sub/prompt.txt ./vlnmon.yaml ./w.pt True given"
        assert " ".join(said(lab, index=index)).split() == listed.split()
        assert (lab.run_path("run") / f"workdir_{index}/notes.md").read_text() == "givenlearnt"
    assert (lab.folder / "notes.md").read_text() == "given" and (lab.folder / "memory.db").stat().st_size == 6_000_000
    write(lab, w_pt="2")
    assert "began: w.pt" in lab.vlnmon("resume", "run", ok=False).stderr
