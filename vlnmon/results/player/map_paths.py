"""The map's shapes as SVG paths: the one drawing, for the player and for the SVG export."""

from vlnmon.results.player.floor_map import FloorMap, Point, Shape

SIZE = 512
Attributes = dict[str, object]


def pixels(plan: FloorMap, points: list[Point]) -> list[Point]:
    left, top, right, _ = plan.bounds
    side = right - left
    return [(round((x - left) * SIZE / side, 1), round((z - top) * SIZE / side, 1)) for x, z in points]


def outline(plan: FloorMap, shape: Shape) -> str:
    parts = [pixels(plan, part) for part in shape.parts]
    lines = [[point, point] for part in parts for point in part] if shape.dots else parts
    return " ".join("M" + " L".join(f"{x},{y}" for x, y in line) for line in lines)


def path_of(plan: FloorMap, shape: Shape) -> Attributes:
    dashes = {"stroke-dasharray": "4 4"} if shape.dashed else {}
    stroke = {"stroke": shape.colour, "stroke-width": shape.width, **dashes}
    return {"d": outline(plan, shape), **stroke, "fill": shape.colour, "fill-opacity": shape.fill}
