"""Where this dashboard listens, and how others reach it."""

import socket
from urllib.parse import urlencode, urlsplit

import psutil
import streamlit as st
from streamlit import config
from streamlit.runtime.scriptrunner import get_script_run_ctx

from vlnmon.ui.shell.urls import base_path, full_url

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def is_shared() -> bool:
    return st.get_option("server.address") not in LOOPBACK


def keep_address_lookup_off() -> None:
    """On every interface, Streamlit's welcome message asks a server on the internet for this machine's address."""
    if is_shared():
        config.set_option("logger.hideWelcomeMessage", True)


def own_url(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}{base_path()}/"


def shared_url(token: str) -> str:
    return f"{shared_address()}?{urlencode({'token': token})}"


def shared_address() -> str:
    """The one that the owner's browser uses, unless that is loopback: then one that others can reach."""
    seen = st.context.url if get_script_run_ctx(suppress_warning=True) else None
    if seen and not (is_shared() and urlsplit(seen).hostname in LOOPBACK):
        return full_url(f"{base_path()}/")
    host = st.get_option("server.address")
    if host in (None, "0.0.0.0", "::"):
        cards = psutil.net_if_addrs().values()
        own = (each.address for card in cards for each in card if each.family == socket.AF_INET)
        host = next((address for address in own if not address.startswith("127.")), "localhost")
    return own_url(host)
