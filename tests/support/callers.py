"""A lab's agents that only call their provider, and a way to read what they were billed."""

CLIENTS = """
import base64, io, json, os
from PIL import Image

def chat(text, png, stream, model="gpt-4o"):
    import openai
    content = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": "data:image/png;base64," + png}}]
    reply = openai.OpenAI().chat.completions.create(model=model, messages=[{"role": "user", "content": content}], stream=stream)
    return "".join(each.choices[0].delta.content or "" for each in reply) if stream else reply.choices[0].message.content

def responses(text, png, stream):
    import openai
    content = [{"type": "input_text", "text": text}, {"type": "input_image", "image_url": "data:image/png;base64," + png}]
    reply = openai.OpenAI().responses.create(model="gpt-4o-mini", input=[{"role": "user", "content": content}], stream=stream)
    return [each.item for each in reply if hasattr(each, "item")][-1].content[0].text if stream else reply.output_text

def messages(text, png, stream):
    import anthropic
    content = [{"type": "text", "text": text}, {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": png}}]
    asked = dict(model="claude-opus-4-8", max_tokens=100, messages=[{"role": "user", "content": content}])
    if not stream:
        return anthropic.Anthropic().messages.create(**asked).content[-1].text
    with anthropic.Anthropic().messages.stream(**asked) as reply:
        return "".join(reply.text_stream)

def gemini(text, png, stream):
    from google import genai
    client = genai.Client()
    asked = dict(model="gemini-2.5-flash", contents=[text, genai.types.Part.from_bytes(data=base64.b64decode(png), mime_type="image/png")])
    return "".join(each.text for each in client.models.generate_content_stream(**asked)) if stream else client.models.generate_content(**asked).text.strip()

def lite(model):
    def ask(text, png, stream):
        import litellm
        content = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": "data:image/png;base64," + png}}]
        reply = litellm.completion(model=model, messages=[{"role": "user", "content": content}], stream=stream)
        return "".join(each.choices[0].delta.content or "" for each in reply) if stream else reply.choices[0].message.content
    return ask

def frame(episode):
    Image.fromarray(episode.observe()).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()
"""
OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
POST = """
import json, os, urllib.request
def post(text, model="gpt-4o", url=None, timeout=60):
    body = json.dumps({"model": model, "messages": [{"role": "user", "content": text}]}).encode()
    request = urllib.request.Request((url or os.environ["OPENAI_BASE_URL"]) + "/chat/completions", body)
    return json.load(urllib.request.urlopen(request, timeout=timeout))["choices"][0]["message"]["content"]
"""
"""The same with no client, which starts in no time."""
USD = 0.0035
"""Of one scripted answer of gpt-4o."""


def records(lab, name="run"):
    return lab.summary(name)["episodes"]


def usd(record):
    return record["agent"].get("estimated_cost_usd", record["agent"]["total_cost_usd"])
