import os
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.lab import REPO


def test_the_wheel_serves_and_runs_from_any_folder(lab, page):
    site = lab.folder / "site"
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", lab.folder / "dist"]
    subprocess.run(build, cwd=REPO, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "zipfile", "-e", *(lab.folder / "dist").glob("*.whl"), site], check=True)
    lab.env["PYTHONPATH"] = os.fspath(site)  # ahead of the checkout

    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "wheel")
    dashboard = lab.dashboard()
    assert lab.processes(f"{site}/vlnmon/_app/app.py")
    page.goto(f"{dashboard.url}/?source=baseline&run=wheel&episode=0")
    expect(page.locator("img[src*='obs_0001']").first).to_be_visible()
