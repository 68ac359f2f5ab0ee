"""The map as SVG, and as a picture."""

import html

from PIL import Image, ImageColor, ImageDraw

from bridges.worlds.body import SUCCESS_M
from vlnmon.views.floor_map import FloorMap, Point, Shape

SIZE = 512
FLOOR_OPACITY = 0.22
KEY = f"Blue: walked. Green: reference, goal and its {SUCCESS_M:g} m ring. Red: collisions."


def opacity(shape: Shape) -> float:
    return FLOOR_OPACITY if shape.name == "Floor" else 1


def _pixels(plan: FloorMap, points: list[Point]) -> list[Point]:
    left, top, right, _ = plan.bounds
    side = right - left
    return [(round((x - left) * SIZE / side, 1), round((z - top) * SIZE / side, 1)) for x, z in points]


def to_svg(plan: FloorMap) -> str:
    drawn = []
    for shape in plan.shapes:
        parts = [_pixels(plan, part) for part in shape.parts]
        lines = [[point, point] for part in parts for point in part] if shape.dots else parts
        path = " ".join("M" + " L".join(f"{x},{y}" for x, y in line) for line in lines)
        style = f'stroke="{shape.colour}" stroke-width="{shape.width}"'
        if shape.dashed:
            style += ' stroke-dasharray="4 4"'
        fill = f'fill="{shape.colour if shape.fill else "none"}" fill-opacity="{opacity(shape)}"'
        drawn.append(f'<path d="{path}" {style} {fill}><title>{html.escape(shape.name)}</title></path>')
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIZE} {SIZE}" width="{SIZE}" height="{SIZE}"'
    key = f'<text x="8" y="{SIZE - 8}" font-family="sans-serif" font-size="13">{KEY}</text>'
    ground = f'<rect width="{SIZE}" height="{SIZE}" fill="white"/>'
    return f'<svg {frame} stroke-linecap="round" stroke-linejoin="round">{ground}{"".join(drawn)}{key}</svg>\n'


def to_picture(plan: FloorMap) -> Image.Image:
    picture = Image.new("RGB", (SIZE, SIZE), "white")
    pen = ImageDraw.Draw(picture)
    for shape in plan.shapes:
        tint = tuple(round(255 - (255 - value) * opacity(shape)) for value in ImageColor.getrgb(shape.colour))
        for part in (_pixels(plan, part) for part in shape.parts):
            if shape.dots:
                for point in part:
                    pen.circle(point, shape.width / 2, shape.colour)
            elif shape.fill:
                winding = sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(part, part[1:], strict=False))
                is_hole = shape.name == "Floor" and winding < 0
                pen.polygon(part, "white" if is_hole else tint, shape.colour)
            else:
                pen.line(part, shape.colour, max(1, round(shape.width)))
    pen.text((8, SIZE - 20), KEY, "black", font_size=13)
    return picture
