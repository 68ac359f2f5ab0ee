"""Make a two-page paper in the working folder, with no edit by hand: `python make.py`.

Every walk in it is scripted, and the figures that it quotes are invented. It needs pdflatex.
"""

import os
import random
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

import vlnmon

VLNMON = [sys.executable, "-m", "vlnmon"]


def command(line: str, to: str | None = None) -> str:
    printed = subprocess.run([*VLNMON, *line.split()], check=True, stdout=subprocess.PIPE, text=True).stdout
    if to:
        Path(to).write_text(printed, encoding="utf-8")
    return printed


def take_part(link: str, number: int) -> None:
    """A script follows the expert, and sometimes stops early."""
    dice = random.Random(number)
    with httpx.Client(base_url=os.environ["VLNMON_URL"] + "/api/human", trust_env=False, timeout=300) as http:
        http.get(f"{link}&participant=script{number}")
        http.post("/consent").raise_for_status()
        while "completion_code" not in http.get("/status").json():
            split = "practice" if http.post("/go-on").json()["study"]["practising"] else "demo100"
            with vlnmon.Env(split=split, rgb_resolution=64) as env:
                env.reset(options={"index": http.get("/view").json()["index"]})
                while (action := int(env.expert_action())) and dice.random() > 0.012:
                    env.step(action)
                    http.post("/step", json={"action": action}).raise_for_status()
            http.post("/stop").raise_for_status()


def play_the_study() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    os.environ["VLNMON_URL"] = f"http://127.0.0.1:{port}"
    link = command("study study.yaml").strip()
    dashboard = subprocess.Popen([*VLNMON, "serve", f"--server.port={port}", "--server.headless=true"])
    try:
        while dashboard.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.2)
        for number in range(4):
            take_part(link, number)
    finally:
        dashboard.terminate()
        dashboard.wait()


def main() -> None:
    shutil.copytree(Path(__file__).with_name("files"), Path(), dirs_exist_ok=True)
    command("experiment grid.yaml")
    command("import quoted.csv")
    play_the_study()
    command("table reported/quoted experiment/grid study/study --format latex", to="table.tex")
    command("table experiment/grid --by route --metrics ne,sr,spl --format latex", to="breakdown.tex")
    command("study study --methods latex", to="methods.tex")
    command("figure experiment/grid:options.turns=2 experiment/grid:harness=baseline --episode 1 --to figure.pdf")
    for _ in range(2):
        subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"], check=True)


if __name__ == "__main__":
    main()
