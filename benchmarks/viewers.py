"""Viewers as a browser's traffic: a rerun each second, and a poll of the log every 0.6 s."""

import contextlib
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

VISIT_SEC = 90
"""Then the viewer leaves, and another comes."""


def rerun(socket: Any, query: str = "", page: str = "") -> None:
    socket.send(BackMsg(rerun_script=ClientState(query_string=query, page_name=page)).SerializeToString())
    while not (message := ForwardMsg.FromString(socket.recv(120, decode=False))).HasField("script_finished"):
        assert not message.delta.new_element.HasField("exception"), message.delta.new_element.exception


def _watch(port: int, run: str | None, offset: float, reruns: Any) -> None:
    query, cursor = f"run={run}" if run else "", ":0:0"
    with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/monitor", trust_env=False, timeout=120) as http:
        time.sleep(offset)
        while True:
            with connect(f"ws://127.0.0.1:{port}/_stcore/stream", proxy=None, max_size=None) as socket:
                began = time.monotonic()
                for tick in range(VISIT_SEC * 5):
                    time.sleep(max(0, began + tick / 5 - time.monotonic()))
                    if tick % 3 == 0:
                        feed = http.get(f"/runs/{run or 'long'}/episode/0/feed", params={"cursor": cursor})
                        cursor = feed.json()["cursor"]
                    if tick % 5 == 0:
                        rerun(socket, query)
                        with reruns.get_lock():
                            reruns.value += 1


def _watch_together(port: int, run: str | None, count: int, reruns: Any) -> None:
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(lambda viewer: _watch(port, run, viewer / count, reruns), range(count)))


@contextlib.contextmanager
def viewers(port: int, run: str | None, count: int) -> Iterator[Any]:
    """In a process of their own. Yields the count of reruns served. With no run, they follow the newest."""
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=_watch_together, args=(port, run, count, reruns := context.Value("i", 0)))
    process.start()
    try:
        yield reruns
    finally:
        process.kill()
