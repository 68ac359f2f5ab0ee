"""The links that the owner has given out. Only a hash of each is kept, so no file can give one away."""

import hashlib
import secrets
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from bridges.errors import Problem
from vlnmon.formats import by_file, read_json, write_json, writing_to
from vlnmon.formats.loose import strictly
from vlnmon.settings import settings
from vlnmon.store import check_name
from vlnmon.store.liveness import one_writer_at_a_time

Role = Literal["view", "participant", "study", "control", "owner"]


class Visitor(BaseModel, frozen=True):
    role: Role
    name: str = ""
    """Whom the link is for. For a participant, the id of their seat; for a public link, the study's name."""
    created_at: float = 0

    @property
    def controls(self) -> bool:
        return self.role in ("control", "owner")


OWNER_ID = "owner"
OWNER = Visitor(role="owner")
_LINKS = TypeAdapter(dict[str, Visitor])
_OF_THIS_START = secrets.token_urlsafe(24)


def _file() -> Path:
    return settings().outputs / "links.json"


def links() -> dict[str, Visitor]:
    """By id."""
    return _read(_file())


@by_file(1)
def _read(path: Path) -> dict[str, Visitor]:
    return strictly(_LINKS, read_json(path) or {}, f"{path}, which can be removed to give out new links,")


def owners_token() -> str:
    """Without VLNMON_TOKEN, it lasts as long as this process."""
    return token.get_secret_value() if (token := settings().token) else _OF_THIS_START


def id_of(token: str) -> str:
    """The id that a token would have."""
    if secrets.compare_digest(token.encode(), owners_token().encode()):
        return OWNER_ID
    return hashlib.sha256(token.encode()).hexdigest()


def visitor_with(link_id: str) -> Visitor | None:
    """None once the link is revoked, or cannot be read."""
    try:
        return OWNER if link_id == OWNER_ID else links().get(link_id)
    except Problem:
        return None


def create_links(role: Role, names: list[str]) -> list[str]:
    """Returns their tokens, which cannot be had again."""
    holders = [check_name(name, role) if role == "participant" else name for name in names]
    new = {secrets.token_urlsafe(24): Visitor(role=role, name=name, created_at=time.time()) for name in holders}
    with writing_to(_file()), one_writer_at_a_time(_file().parent):
        _write(links() | {id_of(token): visitor for token, visitor in new.items()})
    return list(new)


def revoke(link_id: str) -> None:
    with writing_to(_file()), one_writer_at_a_time(_file().parent):
        _write({key: visitor for key, visitor in links().items() if key != link_id})


def _write(all_links: dict[str, Visitor]) -> None:
    write_json(_file(), _LINKS.dump_python(all_links))
