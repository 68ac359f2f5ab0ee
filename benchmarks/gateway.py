"""What the gateway adds to a model call, and what it stores of a growing history."""

import json
import random
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.report import compare, report
from tests.support.lab import DUMMY_KEY, Lab
from tests.support.own import run, write

AGENTS = """
    import base64, json, os, random, time, openai
    def picture(size):
        data = base64.b64encode(b"\\x89PNG\\r\\n\\x1a\\n\\0" + os.urandom(size)).decode()
        return {"type": "image_url", "image_url": {"url": "data:image/png;base64," + data}}
    def timed(episode):
        clients, pairs = [openai.OpenAI(), openai.OpenAI(base_url=episode.extra["direct"])], []
        for _ in range(40):
            messages = [{"role": "user", "content": [picture(400_000) for _ in range(10)]}]
            pairs.append([])
            for client in clients:
                began = time.perf_counter()
                client.chat.completions.create(model="gpt-4o", messages=messages)
                pairs[-1].append(time.perf_counter() - began)
        json.dump(pairs, open("pairs", "w"))
    def growing(episode):
        client, messages, distinct = openai.OpenAI(), [], 0
        for _ in range(100):
            text = " ".join(f"{random.random():.9f} " * 8 + "ahead." for _ in range(20))
            size = episode.extra["picture"]
            content = [{"type": "text", "text": text}] + [picture(size)] * bool(size)
            messages.append({"role": "user", "content": content})
            answer = client.chat.completions.create(model="gpt-4o", messages=messages).choices[0].message.content
            messages.append({"role": "assistant", "content": answer})
            distinct += len(text) + size + len(answer)
        open("distinct", "w").write(str(distinct))
"""


class Provider(BaseHTTPRequestHandler):
    """It answers in 100 ms, and parses nothing."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(0.1)
        text = " ".join(f"{random.random():.9f} " * 8 + "left." for _ in range(5))
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100}
        body = json.dumps({"id": f"chat-{random.random()}", "model": "gpt-4o", "choices": [choice], "usage": usage})
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


def stored(lab: Lab, what: str, picture: int) -> bool:
    """All that the episode has left, against its texts and its pictures as files."""
    run(lab, "agents.py:growing", "--extra", f"picture={picture}", name=f"of{picture}")
    folder = lab.run_path(f"of{picture}")
    size = sum(path.stat().st_size for path in (folder / "episode_0.jsonl", *folder.glob("live_0/*")))
    distinct = int((lab.folder / "distinct").read_text())
    return report(f"100 calls {what}: stored over distinct bytes", size / distinct, 1.2, f"{size / 1000:,.0f} KB")


def main() -> bool:
    provider = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{provider.server_port}/v1"
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        lab.env |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": DUMMY_KEY}
        write(lab, agents_py=AGENTS)
        run(lab, "agents.py:timed", "--extra", f"direct={url}")
        quick = compare(
            "A call with ten new frames of 400 KB, against a direct one",
            json.loads((lab.folder / "pairs").read_text()),
            1.25,
        )
        return all([quick, stored(lab, "with a frame of 40 KB", 40_000), stored(lab, "of text alone", 0)])


if __name__ == "__main__":
    sys.exit(not main())
