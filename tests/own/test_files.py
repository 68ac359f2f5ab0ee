"""The files that a lab's code uses are part of a run, and a command is given only its own."""

import json
import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import vlnmon
from bridges.guest.files import counts
from tests.support.own import run, said, write
from tests.support.records import write_split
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
    for name in (".env", "home/.netrc", "ckpt/shard.bin", "out/native.txt"):
        (lab.folder / name).parent.mkdir(exist_ok=True)
        (lab.folder / name).write_text("")
    save_file({"w": np.zeros(3)}, lab.folder / "model.safetensors")
    run(lab, "agent.py:Agent", "--model", "ckpt", "--extra", "to=out", "--extra", "in=.", episodes="0-1")
    wanted = {"mapped.gguf", "model.safetensors", "table.npy", "plugin.py", "ckpt/shard.bin", "ckpt/"}
    assert used(lab).read.keys() - {"out/"} == wanted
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


def test_weights_that_are_replaced_during_a_run_halt_it_and_score_nothing(lab, outputs):
    swapping = WEIGHTED.replace("def play(episode):", "def play(episode):\n        swap()")
    swap = """
    import os
    def swap(seen=[]):
        seen.append(os.system("echo 2 > w.pt") if len(seen) == 1 else None)
    """
    write(lab, agent_py=swapping + swap, w_pt="1")
    told = run(lab, "agent.py:play", "--extra", "size=w", episodes="0-2", ok=False).stderr
    assert "w.pt changed during the run" in told and len(vlnmon.load_run("run").scored) == 1
    lab.vlnmon("resume", "run", "--changed-code")
    [row] = vlnmon.board()
    assert row["scored"] == 3 and "several versions of w.pt" in " ".join(row["notes"])


def test_a_large_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    reads, read = [], digests._read
    monkeypatch.setattr(digests, "_read", lambda path: reads.append(path) or read(path))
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
        ("~/.cache/huggingface/hub/m/model.safetensors", True),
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
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "observe"}}
        httpx.post(os.environ["VLNMON_MCP_URL"], json=call, headers={"Accept": "application/json"})
    """
    write(lab, client_py=client, notes_md="given", vlnmon_yaml="harnesses: {cli: {command: [python, client.py]}}")
    write_split(lab.folder / "data", "val_unseen")
    for name in (".env", ".git/config", "sub/.env", "sub/prompt.txt"):
        (lab.folder / name).parent.mkdir(exist_ok=True)
        (lab.folder / name).write_text("")
    for name, target in (("results", outputs), ("sub/up", lab.folder), ("keys", lab.folder / ".env")):
        (lab.folder / name).symlink_to(target)
    run(lab, "cli", episodes="0-1")
    for index in (0, 1):
        listed = "./client.py ./notes.md ./sub/prompt.txt ./vlnmon.yaml True given"
        assert " ".join(said(lab, index=index)).split() == listed.split()
        assert (lab.run_path("run") / f"workdir_{index}/notes.md").read_text() == "givenlearnt"
    assert (lab.folder / "notes.md").read_text() == "given"
