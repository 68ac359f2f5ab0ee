"""Another account of the machine is not the owner."""

import os
import re
import socket
import subprocess

import pytest

from bridges.tools import Output
from driver.own.server import mcp_url, served
from vlnmon.accounts import is_own_account

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.geteuid(), reason="NOT RUN: only root can be a second account")]
NOBODY = 65534


def asked(url, *more, user=None):
    """The reply, with its status last."""
    command = ["curl", "-qs", "--noproxy", "*", "-w", "%{http_code}", *more, url]
    return subprocess.run(command, user=user, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True).stdout


def test_a_second_account_needs_a_link_and_the_owner_does_not(lab):
    status = f"{lab.dashboard().url}/api/coding-agent/status"
    assert asked(status).endswith("200")
    assert (refusal := asked(status, user=NOBODY)).endswith("403") and "the owner's link" in refusal
    token = re.search(r"The owner's link: \S+token=(\S+)", (lab.folder / "dashboard.log").read_text())[1]
    assert asked(status, "-H", f"Authorization: Bearer {token}", user=NOBODY).endswith("200")


def test_the_address_of_an_episodes_tools_lets_no_other_account_in():
    ping = ("--json", '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}', "-H", "Accept: application/json")
    with served(lambda call: Output(), []) as lease:
        assert [asked(mcp_url(lease), *ping, user=user)[-3:] for user in (None, NOBODY)] == ["200", "403"]


def test_a_connection_that_has_been_closed_is_nobodys():
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(at := server.getsockname()) as client:
            assert is_own_account(its := client.getsockname(), at) is True
        assert is_own_account(its, at) is False
