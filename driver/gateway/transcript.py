"""Put an attempt's model calls in its log, with each picture as a file, and with no key."""

import base64
import binascii
import hashlib
import mimetypes
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from bridges.tools.frames import SENT_PREFIX
from driver.gateway.dialects import Dialect, parsed
from driver.gateway.trial import Trial
from driver.recorder import Recorder
from vlnmon.formats import Json, without_secrets
from vlnmon.formats.model_calls import WORKDIR, Packer, map_texts, with_texts_changed
from vlnmon.formats.prompts import is_the_models_own, messages_in, words_in
from vlnmon.model import Cost, plain
from vlnmon.model.events import Event, ModelAnswer, ModelRequest

_BY_START = {"iVBORw0KGgo": ".png", "/9j/": ".jpg", "_9j_": ".jpg", "UklGR": ".webp", "R0lGOD": ".gif"}
_FILE = re.compile(rf"data:([\w/+.-]+);base64,|(?={'|'.join(_BY_START)})")


Asked = Future[tuple[ModelRequest, Json]]
"""What `Transcript.asked` will give."""


class Transcript:
    def __init__(self, recorder: Recorder, log: Callable[[Event], None], workdir: Path) -> None:
        self._recorder = recorder
        self._log = log
        self._workdir = str(workdir)
        self._packer = Packer()
        self._lock = threading.Lock()
        self._calls = 0
        self._stored: dict[bytes, str] = {}
        self._new_files: list[str] = []
        self._shown: set[int] = set()

    def asked(self, dialect: Dialect, model: str, body: bytes) -> tuple[ModelRequest, Json]:
        """Also returns the request as it is stored."""
        with self._lock:
            self._new_files = []
            request = map_texts(parsed(body) or {"unread": hashlib.sha256(body).hexdigest()}, self._as_stored)
            request |= {"model": model} if model else {}
            said = (each for each in messages_in(request) if not (self._calls and is_the_models_own(each)))
            texts = [text for each in said if self._is_new(each) for text in words_in(each)]
            self._calls += 1
            packed = self._packer.request(request, "\n".join(texts))
            event = ModelRequest(self._calls, dialect.name, plain(request.get("model")), self._new_files, packed=packed)
            self._log(event)
        return event, request

    def answered(self, asked: ModelRequest, trial: Trial, cost: Cost, outage: bool, unseen: bool) -> None:
        shown = {
            "thinking": trial.said.thinking,
            "text": trial.said.text,
            "error": trial.failure and trial.failure.text,
        }
        how = trial.status, trial.streamed, trial.seconds, cost, outage, unseen
        with self._lock:
            events = with_texts_changed(trial.events, self._cleaned)
            packed = self._packer.answer(events, **{key: self._cleaned(text) for key, text in shown.items() if text})
            self._log(ModelAnswer(asked.call, asked.model, *how, packed=packed))

    def _is_new(self, message: Any) -> bool:
        mark = hash(str(message))
        is_new = mark not in self._shown
        self._shown.add(mark)
        return is_new

    def _as_stored(self, text: str) -> str:
        """A history comes again with each call, so what was made of each long text is kept."""
        if len(text) < 100:
            return self._cleaned(text)
        if (mark := hashlib.sha1(text.encode(errors="replace")).digest()) not in self._stored:
            self._stored[mark] = self._as_a_file(text, mark.hex()[:16]) or self._cleaned(text)
        return self._stored[mark]

    def _cleaned(self, text: str) -> str:
        """A command's folder is another in each attempt, and must not make its replay differ."""
        return without_secrets(text.replace(self._workdir, WORKDIR))

    def _as_a_file(self, text: str, mark: str) -> str | None:
        if not (found := _FILE.match(text)):
            return None
        encoded = text[found.end() :]
        try:
            content = base64.b64decode(encoded, b"-_" if "_" in encoded[:9999] else None)
        except (binascii.Error, ValueError):
            return None
        by_start = (suffix for start, suffix in _BY_START.items() if encoded.startswith(start))
        name = f"{SENT_PREFIX}{mark}{next(by_start, None) or mimetypes.guess_extension(found[1] or '') or '.bin'}"
        self._recorder.keep(name, content)
        self._new_files.append(name)
        return f"{found[0]}<file {name}>"
