"""What makes two results the same experiment. Repeats, shards, pairing, resume and the Board all ask here."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from bridges.splits import RULER_HASHES, SPLIT, bare_name
from bridges.tools.aids import StopGate
from bridges.worlds.registry import NAVMESH
from vlnmon.model.origin import Hashes, Origin
from vlnmon.model.run_settings import SETTINGS
from vlnmon.model.text import words

GEOMETRY = "geometry"
"""The hash of a split less its words. Splits that share it are one ruler."""
FILE = "file "
"""With its path, it names a file among the terms."""
WHO = [name for name, setting in SETTINGS.items() if setting.role == "who"]


@dataclass(frozen=True)
class Identity:
    world: str | None
    split: str | None
    hashes: Hashes
    terms: dict[str, object]
    """None where it was not recorded. People and imports lack those that do not apply to them."""
    files: dict[str, str] = field(default_factory=dict)
    """Marks of those that a lab's code read. Which it read is no part of it: two differ only in one that both have."""

    @property
    def key(self) -> str:
        """Equal for repeats, which also have no `other_files`."""
        hashes = {name: value for name, value in self.hashes.items() if name != GEOMETRY}  # older runs lack it
        text = json.dumps([self.world, self.terms, hashes], sort_keys=True, default=str)
        return repr(json.loads(text, parse_int=float))  # 0 and 0.0 are one setting

    def differences(self, other: "Identity") -> dict[str, list[object]]:
        """In the terms that both have."""
        pairs = {name: [ours, other.terms[name]] for name, ours in self.terms.items() if name in other.terms}
        if self.hashes.get(SPLIT) != other.hashes.get(SPLIT) and self._has_geometry_of(other):
            pairs["instructions"] = [
                each.terms.get("instructions") or f"those of {each.split}" for each in (self, other)
            ]
        pairs |= {FILE + path: [self.files[path], other.files[path]] for path in self.other_files(other)}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}

    def other_files(self, other: "Identity") -> list[str]:
        """Those that both read, with other bytes."""
        return [path for path, ours in self.files.items() if other.files.get(path, ours) != ours]

    def changes(self, later: "Identity") -> list[str]:
        """The names of all that is no longer as it was recorded."""
        rehashed = [name for name, value in self.hashes.items() if later.hashes.get(name) != value]
        moved = ["world"] if self.world != later.world else []
        return list(dict.fromkeys([*moved, *rehashed, *self.differences(later)]))

    def other_ruler(self, other: "Identity", a: str, b: str) -> str | None:
        """Why the two, named `a` and `b`, were measured on different worlds, floors or splits, if they were."""
        if self.world and other.world and self.world != other.world:
            return f"{a} is in the {self.world} world, and {b} in the {other.world} world."
        for name, ours in self.hashes.items():
            if name.startswith(NAVMESH) and other.hashes.get(name, ours) != ours:
                return f"The {name} differs between {a} and {b}."
        if self._has_geometry_of(other):
            return None
        pairs = {name: (self.hashes.get(name), other.hashes.get(name)) for name in RULER_HASHES}
        for name, (ours, theirs) in pairs.items():
            if ours and theirs and ours != theirs:
                what = f"The {words(name)} hashes differ"
                return f"{what}: {a} has {self.split} {ours[:12]}, and {b} has {other.split} {theirs[:12]}."
        bare_names = {bare_name(split) for split in (self.split, other.split) if split}
        if len(bare_names) > 1 and not all(pairs[SPLIT]):
            return f"{a} is on the split {self.split}, and {b} on {other.split}."
        return None

    def _has_geometry_of(self, other: "Identity") -> bool:
        return self.hashes.get(GEOMETRY) == other.hashes.get(GEOMETRY) is not None


def hash_of_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def hash_of_template(briefing: str) -> str:
    """The same for one of ours and for another program's, which is known only with an instruction in it."""
    return hash_of_text(briefing.replace("{instruction}", ""))


def holds_a_programs_stop(origin: Origin) -> bool:
    """Whether a Python agent's first STOP was held back, as it was up to vlnmon 0.2."""
    return origin.method.is_gated and origin.base is not None and StopGate.name in origin.base.aids


def identity_of(origin: Origin, answered: Iterable[str] = ()) -> Identity:
    """A run that asked for its harness's default is known by the models that `answered`."""
    settings = origin.settings
    names = [name for name, setting in SETTINGS.items() if setting.role != "how"]
    if not origin.by_a_harness:
        terms = {name: settings.recorded(name) for name in names if name in settings.model_fields_set}
    else:
        terms = {name: settings.recorded(name) or None for name in (*WHO, *names)}
        terms |= {name: (origin.hashes.get(name) or "")[:12] or None for name in ("briefing", "code")}
        terms.update(model=settings.model or ", ".join(sorted(set(answered))) or None)
        if settings.briefing:
            terms.update(briefing=hash_of_template(settings.briefing)[:12])
        if settings.instructions:
            terms.update(instructions=hash_of_text(json.dumps(settings.instructions, sort_keys=True))[:12])
        terms.update(first_stop="held back" if holds_a_programs_stop(origin) else None)
        terms.update(senses=", ".join(origin.method.senses) or None, interface=origin.method.interface)
        terms.update(
            predictor=origin.predictor, memory=origin.method.memory, feedback=origin.method.has_feedback or None
        )
    if origin.by_a_harness or origin.by_people:
        terms.update(body=origin.body.mark, floor=origin.body.floor_kind)
    return Identity(origin.world, origin.split, origin.hashes, terms | dict(origin.other_settings), origin.files.marks)
