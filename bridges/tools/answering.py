"""The tool that ends a question's episode, and a letter as models and people really give it."""

from __future__ import annotations

import re

from bridges.tools import Output, Refused, ToolCall
from bridges.tools.toolbox import Tool, Toolbox

_LEAD_IN = re.compile(r"^((the|my|final|correct|answer|option|choice|letter|is|i choose)\b\W*)+")
_LETTER = re.compile(r"([a-z])(\W+(.*))?", re.DOTALL)


def _bare(text: str) -> str:
    return re.sub(r"^\W+|\W+$", "", text.lower().replace("_", " "))


def letter_in(said: str, choices: dict[str, str]) -> str | None:
    """None where it is unclear: two letters, or a letter with another choice's words."""
    by_words = {words: letter for letter, text in choices.items() if (words := _bare(text))}
    whole = _bare(said)
    if len(whole) > 1 and whole in by_words:
        return by_words[whole]
    if not (found := _LETTER.fullmatch(_LEAD_IN.sub("", whole))) or (letter := found[1].upper()) not in choices:
        return None
    if not (rest := found[3]) or rest == _bare(choices[letter]):
        return letter
    is_an_article = found[2].startswith(" ") and not found[2][: -len(rest)].strip()
    others = (words for words in by_words if words not in _bare(choices[letter]))
    has_another = re.search(
        "|".join([r"(?<!')\b([b-d]\b|a\b(?! \w))", *(rf"\b{re.escape(each)}\b" for each in others)]), rest
    )
    return None if is_an_article or has_another else letter


def _answer(box: Toolbox, call: ToolCall) -> Output:
    walk = box.walk
    choices = dict(zip(walk.task.answers, walk.episode.choices or ()))
    if not (letter := letter_in(str(call.arguments.get("letter") or "")[:1000], choices)):
        raise Refused(f"That is unclear. Give one letter alone: {', '.join(choices)}.")
    walk.act(walk.task.answers[letter])
    return box.after_a_move(Output(status={"answer": letter}, executed=1))


ANSWER = Tool(
    "answer",
    lambda terms, task: "Give the letter of your choice, which ends the episode. It works when no steps are left too.",
    _answer,
    lambda terms, task: {"type": "object", "properties": {"letter": {"type": "string"}}, "required": ["letter"]},
)
