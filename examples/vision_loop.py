"""Ask a vision model for each move, with OpenAI's client: vlnmon run --harness vision-loop --model gpt-4o"""

import base64
import io
import re
from typing import Any

from openai import OpenAI
from PIL import Image

RULES = "Follow the route. Answer with up to 8 digits alone: 1 forward 0.25 m, 2 left 15°, 3 right 15°, 0 stop."


def play(episode: Any) -> None:
    client = OpenAI()
    messages: list[Any] = [{"role": "system", "content": f"{RULES}\nRoute: {episode.instruction}"}]
    for _ in range(episode.max_turns):
        Image.fromarray(episode.observe()).save(jpeg := io.BytesIO(), "JPEG")
        picture = {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"}
        messages.append({"role": "user", "content": [{"type": "image_url", "image_url": picture}]})
        answer = client.chat.completions.create(model=episode.model, messages=messages).choices[0].message.content or ""
        messages.append({"role": "assistant", "content": answer})
        episode.step([int(digit) for digit in re.findall("[0-3]", answer)])
        if episode.over:
            return
