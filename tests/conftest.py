import os
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from bridges.worlds.demo.export import write_dataset
from tests.support.browser import LAPTOP, chromium
from tests.support.lab import REPO, Lab
from tests.support.model import ScriptedModel
from vlnmon.api import create_api
from vlnmon.human.seats import SEATS
from vlnmon.settings import settings

HABITAT_PYTHON = os.environ.get("VLNMON_HABITAT_PYTHON")
"""Read at the start, since `outputs` unsets it."""


_SLOW_FIXTURES = {"lab", "api", "browser", "habitat_python"}
_SLOW_FOLDERS = {"bridges", "runs", "worlds"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is quick unless it uses another process, a world or real data, or says that it is slow."""
    for item in items:
        is_of_a_process = item.path.parent.name in _SLOW_FOLDERS or _SLOW_FIXTURES & {*item.fixturenames}
        is_slow = is_of_a_process or item.get_closest_marker("slow")
        item.add_marker("slow" if is_slow else "quick")
        if "habitat_python" in item.fixturenames or "habitat" in item.name:
            item.add_marker("habitat")


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as lab:
        yield lab


@pytest.fixture
def model(lab):
    with ScriptedModel() as model:
        lab.use(model)
        yield model


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    """This process's own outputs folder, the same as the lab's, for tests that call the code directly."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VLNMON_OUTPUTS", str(tmp_path / "outputs"))
    monkeypatch.setenv("VLNMON_DATA", str(tmp_path / "data"))
    for name in ("VLNMON_TOKEN", "VLNMON_HABITAT_PYTHON"):
        monkeypatch.delenv(name, raising=False)
    settings.cache_clear()
    yield tmp_path / "outputs"
    settings.cache_clear()


@pytest.fixture(scope="session")
def reference_data():
    """Real runs, real splits and recorded answers, whose terms keep them out of the repository."""
    folder = REPO.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"NOT RUN: the reference data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def habitat_python():
    if not HABITAT_PYTHON:
        pytest.skip("NOT RUN ON HABITAT: VLNMON_HABITAT_PYTHON is not set")
    return Path(HABITAT_PYTHON)


@pytest.fixture(scope="session")
def demo_houses(tmp_path_factory):
    """The split that `vlnmon demo-data` writes."""
    return write_dataset(tmp_path_factory.mktemp("data"))


@pytest.fixture
def habitat_lab(lab, habitat_python, demo_houses):
    lab.env |= {"VLNMON_HABITAT_PYTHON": str(habitat_python), "VLNMON_DATA": str(demo_houses.scenes.parent)}
    return lab


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


@pytest.fixture
def api(outputs):
    """The REST API in this process, without the server around it."""
    with TestClient(create_api()) as client:
        yield client
    SEATS.close()
