"""A record as a summary and a log's last event hold it. An agent's and a person's have their own keys."""

import contextlib
import marshal
from dataclasses import asdict

from pydantic import ValidationError

from vlnmon.formats.loose import Json, Spelling, fields, typed
from vlnmon.model import AgentsPart, Cost, Device, Discarded, Fault, PersonsPart, Price, Record, Tokens, Totals
from vlnmon.model.metrics import four_places, number

_CACHED = "cached_input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
_USAGE = "input_tokens", *_CACHED, "output_tokens"
_SHARED = "index", "episode_id", "scene_id", "instruction", "attempt", "flags", "metrics", "language?", "category?"
_AGENTS = Spelling(Record, *_SHARED, "ending", seconds="wall_sec")
_PERSONS = Spelling(Record, *_SHARED, "called_stop", seconds="wall_sec", steps="num_steps", ending="end_reason")
_AGENT = Spelling(
    AgentsPart,
    "model",
    "other_models",
    "tool_calls",
    "end_reason",
    "usage",
    "memory?",
    turns="num_turns",
    figures="self_reported?",
)
_PERSON = Spelling(
    PersonsPart, "tested", "tested_at", "earlier_scene_visits", "step_budget?", resolution="rgb_resolution"
)
_DEVICE = Spelling(Device, "input", "frame_px", "delay_ms")
_FAULT = Spelling(Fault, "error", "detail", "cure", "retry_at")
_DISCARDED = Spelling(Discarded, "index", "attempt", "ending", "detail?", "metrics?")


def read_record(stored: Json) -> Record:
    agent = fields(stored.get("agent"))
    fault = _FAULT.read(stored) if stored.get("error") else None
    known = {"metrics": stored.get("metrics"), "replaces": stored.get("replaces"), "fault": fault}
    known |= {"stored": marshal.dumps(stored)}  # a quarter of its size as objects
    if not agent and ("tested" in stored or "num_steps" in stored):
        person = _PERSON.read(stored, tested=bool(stored.get("tested")), device=read_device(stored))
        return _PERSONS.read(stored, person=person, **known)
    turns = agent.get("num_turns", agent.get("num_llm_calls"))
    part = _AGENT.read(agent, model=agent.get("model") or None, turns=turns, tool_calls=fields(agent.get("tool_calls")))
    walked = {"steps": agent.get("env_steps"), "called_stop": agent.get("called_stop")}
    return _AGENTS.read(stored, agent=part, cost=read_cost(agent), **walked, **known)


def write_record(record: Record) -> Json:
    if record.stored:
        return fields(marshal.loads(record.stored))
    if record.person:
        person = _PERSON.write(record.person) | write_device(record.person.device)
        return _PERSONS.write(record) | person | {"num_actions": record.steps}
    agent = _AGENT.write(record.agent) | {"env_steps": record.steps, "called_stop": record.called_stop}
    agent |= {**write_cost(record.cost, "total_cost_usd"), **record.agent.extras}
    replaces = {} if record.replaces is None else {"replaces": record.replaces}
    return _AGENTS.write(record) | replaces | {"agent": agent} | (_FAULT.write(record.fault) if record.fault else {})


def read_device(stored: Json) -> Device | None:
    with contextlib.suppress(ValidationError):
        return _DEVICE.read(stored["device"]) if isinstance(stored.get("device"), dict) else None
    return None


def write_device(device: Device | None) -> Json:
    return {"device": _DEVICE.write(device)} if device else {}


def read_cost(stored: Json) -> Cost:
    tokens = price = None
    if stored.get("tokens"):
        with contextlib.suppress(TypeError, ValueError):
            tokens = Tokens(**stored["tokens"])
            price = Price.model_validate(stored.get("price"))
    reported = number(stored.get("total_cost_usd", stored.get("cost_usd")))
    return Cost(
        reported, number(stored.get("estimated_cost_usd")), tokens, price, stored.get("cost_is_at_least") is True
    )


def write_cost(cost: Cost, key: str = "cost_usd") -> Json:
    known = {key: cost.reported, **({"cost_is_at_least": True} if cost.at_least else {})}
    if cost.tokens is None:
        return known
    price = cost.price.model_dump() if cost.price else None
    return known | {"estimated_cost_usd": cost.estimate, "price": price, "tokens": asdict(cost.tokens)}


def tokens_of(record: Record) -> Tokens | None:
    """As they were priced, or else from the usage, in which OpenAI counts cached input and Anthropic does not."""
    usage = record.agent.usage or {}
    if record.cost.tokens or not usage.keys() & {"input_tokens", "output_tokens"}:
        return record.cost.tokens
    given, within, beside, written, output = (typed(usage.get(key), int) or 0 for key in _USAGE)
    return Tokens(given - within, within + beside, written, output)


def write_usage(tokens: Tokens) -> dict[str, int]:
    """For a harness with no terms of its own, as `tokens_of` reads it."""
    cached = {"cached_input_tokens": tokens.cached_input} if tokens.cached_input else {}
    return {"input_tokens": tokens.all_input, "output_tokens": tokens.output, **cached}


def read_discarded(stored: Json) -> Discarded:
    return _DISCARDED.read(stored, cost=read_cost(stored))


def write_discarded(attempt: Discarded) -> Json:
    return _DISCARDED.write(attempt) | write_cost(attempt.cost)


def write_totals(totals: Totals, by_people: bool = False) -> Json:
    """A summary's `aggregate`."""
    if by_people:
        return {"tested": totals.count, **totals.means, "num_steps": totals.steps}
    steps = {"env_steps": totals.steps} if totals.count else {}
    stop_rate = four_places(totals.exact_stop_rate) or 0.0
    return {"episode_count": totals.count, **totals.means, **steps, "stop_rate": stop_rate}
