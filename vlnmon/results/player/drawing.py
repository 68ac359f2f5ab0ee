"""Draw the map's shapes as SVG paths, for the player and an exported log."""

import html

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


def _key(plan: FloorMap) -> str:
    walked = "walked, approximate" if plan.approximate else "walked"
    drawn = {shape.name for shape in plan.shapes}
    green = "objects, view points" if "View points" in drawn else f"reference, goal, {plan.radius:g} m ring"
    return f"Blue: {walked}. {f'Green: {green}. ' if plan.radius else ''}Red: collisions."


def to_svg(plan: FloorMap) -> str:
    drawn = []
    for shape in plan.shapes:
        attributes = " ".join(f'{name}="{value}"' for name, value in path_of(plan, shape).items())
        drawn.append(f"<path {attributes}><title>{html.escape(shape.name)}</title></path>")
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIZE} {SIZE}" width="{SIZE}" height="{SIZE}"'
    key = f'<text x="8" y="{SIZE - 8}" font-family="sans-serif" font-size="13">{_key(plan)}</text>'
    ground = f'<rect width="{SIZE}" height="{SIZE}" fill="white"/>'
    return f'<svg {frame} stroke-linecap="round" stroke-linejoin="round">{ground}{"".join(drawn)}{key}</svg>\n'
