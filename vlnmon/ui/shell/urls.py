"""Addresses on this dashboard."""

from pathlib import Path
from urllib.parse import quote, urlencode, urljoin

import streamlit as st

from vlnmon.model import Played
from vlnmon.settings import APP_HOME
from vlnmon.store import RunFolder


def base_path() -> str:
    """`server.baseUrlPath` as "" or "/base". Streamlit does not put it before a custom route."""
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/"))])


def api_path() -> str:
    return f"{base_path()}/api"


def health_path() -> str:
    """The cheapest thing to ask for, which every link may."""
    return f"{base_path()}/_stcore/health"


def page_url(page: str = "", **query: object) -> str:
    return f"{base_path()}/{page}?{urlencode(query)}"


def log_of(played: Played) -> dict[str, str] | None:
    """The Monitor's query for an episode. It shows no person's."""
    source = RunFolder(played.folder).source
    return {"source": source, "run": played.source, "episode": str(played.index)} if source else None


def run_api(folder: RunFolder, below: str, router: str = "monitor") -> str:
    return f"{api_path()}/{router}/runs/{quote(folder.name)}/{below}?{urlencode({'source': folder.source})}"


def episode_api(folder: RunFolder, below: str = "", router: str = "monitor") -> str:
    """With `{index}` in it, since a page moves on to a live run's next episode by itself."""
    return run_api(folder, f"episode/{{index}}/{below}", router)


def frame_url(folder: RunFolder) -> str | None:
    """With `{name}` in it too, and `{log}`, since a retry reuses the names. A person's walk keeps no frames."""
    return episode_api(folder, "frame/{name}", "coding-agent") + "&log={log}" if folder.source else None


def figure_url(suffix: str, results: list[str], index: int | None = None) -> str:
    """With no episode, that of the sheet of failures."""
    query = {"result": results, "episode": [] if index is None else [index]}
    return f"{api_path()}/figure.{suffix}?{urlencode(query, doseq=True)}"


def full_url(path: str) -> str:
    """As this browser reaches the dashboard."""
    return urljoin(st.context.url or "", path)


def page_file(page: str) -> Path:
    return APP_HOME / "pages" / f"{page}.py"


def go_to(page: str, **query: object) -> None:
    st.switch_page(page_file(page), query_params={key: str(value) for key, value in query.items()})
