"""Each harness, at each kind of server that it speaks to."""

import json

from bridges.worlds.demo import DEMO100

AGENTS = {
    "claude": {"harness": "claude-sdk", "model": "claude-opus-4-8"},
    "codex": {"harness": "codex", "model": "gpt-5.5"},
    "mini-anthropic": {"harness": "mini-swe", "model": "anthropic/claude-opus-4-8"},
    "mini-openai": {"harness": "mini-swe", "model": "gpt-4o"},
    "mini-gemini": {"harness": "mini-swe", "model": "gemini/gemini-2.5-flash"},
    "mini-vllm": {"harness": "mini-swe", "model": "hosted_vllm/some-vl"},
    "mini-ollama": {"harness": "mini-swe", "model": "ollama_chat/some-vl"},
}
ONE_OF_EACH = ("claude", "codex", "mini-openai")


def options(agent, **more):
    settings = AGENTS[agent] | {"condition": "bare", "episodes": "0", "name": "run"} | more
    return ["run", *(f"--{key.replace('_', '-')}={value}" for key, value in settings.items())]


def by_episode(scripts):
    """A script for each episode, known by its instruction. Each is a function of what was asked."""
    marks = [json.dumps(episode.instruction)[1:-1].encode() for episode in DEMO100.episodes]
    return lambda asked: next(script for mark, script in zip(marks, scripts, strict=False) if mark in asked.body)(asked)


def in_turn(*replies):
    return lambda asked: replies[min(asked.turn, len(replies) - 1)]


def notices(events):
    return " ".join(event["text"] for event in events if event["kind"] == "notice")
