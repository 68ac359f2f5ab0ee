"""Addresses on this dashboard."""

from urllib.parse import urlencode, urljoin

import streamlit as st


def base_path() -> str:
    """`server.baseUrlPath` as "" or "/base". Streamlit does not put it before a custom route."""
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/"))])


def api_path() -> str:
    return f"{base_path()}/api"


def page_url(page: str = "", **query: object) -> str:
    return f"{base_path()}/{page}?{urlencode(query)}"


def full_url(path: str) -> str:
    """As this browser reaches the dashboard."""
    return urljoin(st.context.url or "", path)
