"""The peak of used memory on the fullest of the visible GPUs, whoever uses it."""

import contextlib
import threading
import time

import pynvml

from vlnmon.gpus import visible_gpus

SAMPLE_SEC = 0.5


class VramPeak:
    def __init__(self) -> None:
        self.mib: int | None = None
        """None without an NVIDIA GPU."""
        self._gpus = visible_gpus()
        self._sample()
        if self.mib is not None:
            threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(SAMPLE_SEC)
            self._sample()

    def _sample(self) -> None:
        for gpu in self._gpus:
            with contextlib.suppress(pynvml.NVMLError):
                self.mib = max(self.mib or 0, gpu.used_mib)
