import pytest
from fastapi.testclient import TestClient

from tests.support.browser import LAPTOP, chromium
from tests.support.lab import REPO, Lab
from tests.support.model import ScriptedModel
from vlnmon.api import create_api
from vlnmon.settings import settings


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
    monkeypatch.delenv("VLNMON_TOKEN", raising=False)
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
