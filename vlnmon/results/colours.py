"""The colours that the pages, the charts, the map and a bundle share."""

GREEN, RED, AMBER, BLUE, GREY = "#1f9d61", "#e0524d", "#d98a12", "#5b76f0", "#8690a3"
ACCENT = "#4c68e8"
_NAMED = {"pass": GREEN, "fail": RED, "error": AMBER, "running": BLUE, "idle": GREY, "accent": ACCENT}
CSS_VARIABLES = f":root {{ {' '.join(f'--vm-{name}: {colour};' for name, colour in _NAMED.items())} }}\n"
"""Components inherit them."""
