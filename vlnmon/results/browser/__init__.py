"""The log and the player, in plain JavaScript with no build step. The pages and a bundle run the same files."""

from pathlib import Path

_HERE = Path(__file__).parent


def script(*parts: str) -> str:
    return "".join((_HERE / f"{part}.js").read_text(encoding="utf-8") for part in ("dom", *parts))


def style(*parts: str) -> str:
    return "".join((_HERE / f"{part}.css").read_text(encoding="utf-8") for part in parts)
