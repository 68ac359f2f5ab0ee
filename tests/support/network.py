"""Tests that need a network of their own run again inside new namespaces, with only loopback and private mounts."""

import functools
import os
import subprocess
import sys

import pytest

from tests.support.lab import REPO

INSIDE = "VLNMON_TEST_OWN_NETWORK"
UNSHARE = ["unshare", "--net", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]


def isolated(*command):
    return [*UNSHARE, "sh", "-c", f'ip link set lo up && {INSIDE}=1 exec "$@"', "sh", *map(str, command)]


def in_own_network(test):
    @functools.wraps(test)
    def run(**fixtures):
        if os.environ.get(INSIDE):
            return test(**fixtures)
        if subprocess.run(["sh", "-c", '"$@"', "sh", *isolated("true")], capture_output=True).returncode:
            pytest.skip("NOT RUN: this machine cannot make a network namespace")
        name = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)")
        command = isolated(sys.executable, "-m", "pytest", "-n0", "-q", "--tb=short", "-p", "no:cacheprovider", name)
        inner = subprocess.run(command, cwd=REPO, capture_output=True, text=True, timeout=1500)
        assert inner.returncode == 0 and "1 passed" in inner.stdout, inner.stdout + inner.stderr
        return None

    return run
