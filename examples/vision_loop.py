"""Ask a vision model for each move, over the OpenAI API: vlnmon run --harness vision-loop --model gpt-4o"""

import base64
import io
import os
import re
from typing import Any

import httpx
from PIL import Image

RULES = "Follow the route. Answer with up to 8 digits alone: 1 forward 0.25 m, 2 left 15°, 3 right 15°, 0 stop."


def play(episode: Any) -> None:
    messages: list[dict[str, Any]] = [{"role": "system", "content": f"{RULES}\nRoute: {episode.instruction}"}]
    for _ in range(episode.max_turns):
        Image.fromarray(episode.observe()).save(jpeg := io.BytesIO(), "JPEG")
        picture = {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"}
        messages.append({"role": "user", "content": [{"type": "image_url", "image_url": picture}]})
        reply = ask({"model": episode.model, "messages": messages})
        episode.report(input_tokens=reply["usage"]["prompt_tokens"], output_tokens=reply["usage"]["completion_tokens"])
        answer = reply["choices"][0]["message"]["content"] or ""
        messages.append({"role": "assistant", "content": answer})
        episode.say(answer)
        for action in map(int, re.findall("[0-3]", answer)):
            episode.step(action) if action else episode.stop()
            if episode.over:
                return


def ask(request: dict[str, Any]) -> Any:
    url = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions"
    key = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    return httpx.post(url, json=request, headers=key, timeout=600).raise_for_status().json()
