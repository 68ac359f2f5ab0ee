"""A vision model picks each waypoint: vlnmon run --harness waypoint-chooser --condition waypoint --model gpt-4o"""

import base64
import io
import re
from typing import Any

from openai import OpenAI
from PIL import Image

RULES = "Follow the route. End each answer with the number of a waypoint, or with 0 to stop."


def play(episode: Any) -> None:
    client = OpenAI()
    messages: list[Any] = [{"role": "system", "content": f"{RULES}\nRoute: {episode.instruction}"}]
    while not episode.over:
        strip, told = episode.call("observe_waypoints")
        Image.fromarray(strip).save(jpeg := io.BytesIO(), "JPEG")
        picture = {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"}
        seen = [{"type": "image_url", "image_url": picture}, {"type": "text", "text": str(told["waypoints"])}]
        messages.append({"role": "user", "content": seen})
        answer = client.chat.completions.create(model=episode.model, messages=messages).choices[0].message.content or ""
        messages.append({"role": "assistant", "content": answer})
        chosen = ["0", *re.findall(r"\d+", answer)][-1]
        if chosen in told["waypoints"]:
            episode.call("goto", waypoint=int(chosen))
        else:
            episode.stop()
