"""The NVIDIA GPUs that CUDA_VISIBLE_DEVICES leaves to this process."""

import contextlib
import os
from dataclasses import dataclass
from typing import Any

import pynvml


@dataclass(frozen=True)
class Gpu:
    name: str
    """As CUDA_VISIBLE_DEVICES takes it: a number, or a UUID or its beginning."""
    handle: Any


def visible_gpus() -> list[Gpu]:
    try:
        pynvml.nvmlInit()
        handles = [pynvml.nvmlDeviceGetHandleByIndex(index) for index in range(pynvml.nvmlDeviceGetCount())]
        uuids = [str(pynvml.nvmlDeviceGetUUID(handle)) for handle in handles]
    except pynvml.NVMLError:
        return []
    return [Gpu(name, handles[index]) for name, index in chosen(os.environ.get("CUDA_VISIBLE_DEVICES"), uuids)]


def chosen(setting: str | None, uuids: list[str]) -> list[tuple[str, int]]:
    """Each name with its GPU's place among all. As for CUDA, the list ends at a name that no GPU has."""
    found = []
    for name in uuids if setting is None else map(str.strip, setting.split(",")):
        places = [at for at, uuid in enumerate(uuids) if name == str(at) or (name and uuid.startswith(name))]
        if len(places) != 1:
            break
        found.append((name, places[0]))
    return found


def most_used_mib(gpus: list[Gpu]) -> int:
    """On the fullest of them, by anybody. Version 2 leaves out what the driver reserves, as nvidia-smi does."""
    with contextlib.suppress(pynvml.NVMLError):
        used = (pynvml.nvmlDeviceGetMemoryInfo(gpu.handle, pynvml.nvmlMemory_v2).used for gpu in gpus)
        return int(max(used, default=0) >> 20)
    return 0
