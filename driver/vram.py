"""The peak of the first GPU's used memory, whoever uses it."""

import threading
import time

import pynvml

SAMPLE_SEC = 0.5


class VramPeak:
    def __init__(self) -> None:
        self.mib: int | None = None
        """None without an NVIDIA GPU."""
        try:
            pynvml.nvmlInit()
            self._gpu = pynvml.nvmlDeviceGetHandleByIndex(0)
            self._sample()
        except pynvml.NVMLError:
            return
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(SAMPLE_SEC)
            self._sample()

    def _sample(self) -> None:
        """Version 2 leaves out what the driver reserves, as nvidia-smi does."""
        self.mib = max(self.mib or 0, pynvml.nvmlDeviceGetMemoryInfo(self._gpu, pynvml.nvmlMemory_v2).used >> 20)
