"""A lab's machine in a temporary folder: the real command and the real dashboard, in a clean environment."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

REPO = Path(__file__).parents[2]
DUMMY_KEY = "sk-dummy-key-for-tests"


def until(condition, timeout=120, what=None):
    """Wait for something true, and return it. The limit is generous: it catches hangs and measures nothing."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def read_lines(path):
    """The whole lines of a log; none if it is not there yet."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


@dataclass
class Dashboard:
    process: subprocess.Popen
    port: int
    url: str
    http: httpx.Client
    """Its base is /api."""

    def state(self):
        return self.http.get("/coding-agent/status").json()["state"]

    def kill(self):
        self.process.kill()
        self.process.wait()


class Lab:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        self.outputs = self.folder / "outputs"
        # Nothing of this machine's own environment, and so none of its keys, gets in.
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "VLNMON_OUTPUTS": str(self.outputs),
            "VLNMON_RETRY_WAITS": "[0.1, 0.1]",
            "TMPDIR": str(self.home),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()

    def use(self, model):
        """Point every harness at a scripted model."""
        self.env |= {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_MAX_RETRIES": "1",
            "OPENAI_BASE_URL": f"{model.url}/v1",
            "OPENAI_API_KEY": DUMMY_KEY,
            "GEMINI_API_BASE": model.url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "HOSTED_VLLM_API_BASE": f"{model.url}/v1",
            "OLLAMA_API_BASE": model.url,
        }

    def at_every_start(self, code):
        """Have each Python process of the lab run this first."""
        (self.home / "sitecustomize.py").write_text(code)
        self.env["PYTHONPATH"] = str(self.home)

    def spawn(self, *arguments, **options):
        command = [sys.executable, "-P", "-m", "vlnmon", *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen(command, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, **options)

    def vlnmon(self, *arguments, ok=True, timeout=600):
        """Run the command to its end. `ok` says whether it must succeed or must fail."""
        process = self.spawn(*arguments)
        out, err = process.communicate(timeout=timeout)
        assert (process.returncode == 0) == ok, f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def play(self, *settings):
        """The record of one attempt for each of the settings, from one driver process with no retries around it."""
        command = [sys.executable, "-P", Path(__file__).with_name("play.py"), json.dumps(settings)]
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return [self.events("played", index)[-1]["record"] for index in range(len(settings))]

    def dashboard(self, *options, port=None, base=""):
        port = port or free_port()
        options += ("--server.baseUrlPath", base) if base else ()
        with (self.folder / "dashboard.log").open("a") as log:
            process = self.spawn(
                "serve", "--server.port", port, "--server.headless", "true", *options, stdout=log, stderr=log
            )
        url = f"http://127.0.0.1:{port}/{base}".rstrip("/")
        http = httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=120)

        def answers():
            assert process.poll() is None, (self.folder / "dashboard.log").read_text()
            with contextlib.suppress(httpx.TransportError):
                return http.get("/coding-agent/status")

        until(answers, what="the dashboard")
        return Dashboard(process, port, url, http)

    def run_path(self, name):
        return next(self.outputs.glob(f"*/{name}"), None)

    def summary(self, name):
        return json.loads((self.run_path(name) / "summary.json").read_text())

    def events(self, name, index=0):
        folder = self.run_path(name)
        return read_lines(folder / f"episode_{index}.jsonl") if folder else []

    def processes(self, containing=""):
        """The live processes that this lab started, however deep, known by the TMPDIR that they inherit."""
        return list(self.environments(containing))

    def environments(self, containing=""):
        """Those processes, each with its environment, which cannot be read once it has ended."""
        found = {}
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                ours = process.pid != os.getpid() and (own := process.environ()).get("TMPDIR") == self.env["TMPDIR"]
                if ours and process.status() != psutil.STATUS_ZOMBIE and containing in " ".join(process.cmdline()):
                    found[process] = own
        return found
