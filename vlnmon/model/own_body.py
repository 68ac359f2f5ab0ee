"""A lab's own body, as its file gives it: a built-in one, with some of its numbers changed."""

import re
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from bridges.body import BODIES, R2R, Body, FloorKind
from vlnmon.model.run_settings import MAX_PIXELS, MIN_PIXELS

Metres = Annotated[float, Field(gt=0, le=3)]
Degrees = Annotated[int, Field(ge=1, le=90)]
Side = Annotated[int, Field(ge=MIN_PIXELS, le=MAX_PIXELS)]
Depth = Annotated[float, Field(ge=0, le=100)]


def _none(given: Any) -> Any:
    return None if str(given).lower() in ("none", "no", "false", "0") else given


def _width_and_height(given: Any) -> Any:
    """`640x480`, or one number for a square."""
    if isinstance(given, str):
        sides = re.split(r"\s*[xX×,]\s*", given)
        return sides * 2 if len(sides) == 1 else sides
    return given


class BodyEntry(BaseModel, frozen=True, extra="forbid"):
    """A number that is not given is the base's."""

    base: str = R2R.name
    forward_step: Metres = R2R.forward_step
    turn_angle: Degrees = R2R.turn_angle
    tilt_angle: Annotated[Degrees | None, BeforeValidator(_none)] = None
    tilt_limit: Annotated[Degrees | None, BeforeValidator(_none)] = None
    start_tilt: Annotated[int, Field(ge=-90, le=90)] = 0
    height: Metres = R2R.height
    radius: Metres = R2R.radius
    sliding: bool = R2R.sliding
    camera_height: Metres = R2R.camera_height
    hfov: Annotated[int, Field(ge=10, le=170)] = R2R.hfov
    frame: Annotated[tuple[Side, Side], BeforeValidator(_width_and_height)] = R2R.frame
    min_depth: Depth = R2R.min_depth
    max_depth: Depth = R2R.max_depth
    floor: FloorKind | None = None
    """By default the one that VLN-CE gives a body of its size."""

    @field_validator("base")
    @classmethod
    def _is_built_in(cls, name: str) -> str:
        if name not in BODIES:
            raise ValueError(f"Choose from {', '.join(BODIES)}")
        return name

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        body = self.named("")
        if body.min_depth >= body.max_depth:
            raise ValueError(f"Its min_depth, {body.min_depth:g}, must be less than its max_depth, {body.max_depth:g}")
        if self.tilt_limit and not body.tilt_angle:
            raise ValueError("Its tilt_limit needs a tilt_angle")
        if body.tilt_angle and body.tilt_limit and body.tilt_limit < body.tilt_angle:
            raise ValueError("Its tilt_limit is less than its tilt_angle, so it could never tilt")
        return self

    def named(self, name: str) -> Body:
        body = replace(BODIES[self.base], name=name, **self.model_dump(exclude_unset=True, exclude={"base"}))
        floor = self.floor or body.usual_floor
        return replace(body, floor=None if floor == body.usual_floor == "scene" else floor)
