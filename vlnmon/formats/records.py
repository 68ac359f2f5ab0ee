"""A record as a summary and a log's last event hold it. An agent's and a person's have their own keys."""

import contextlib
from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from bridges.errors import Problem
from bridges.worlds.body import R2R, Body
from vlnmon.formats.loose import Json, fields, items, typed
from vlnmon.model import Cost, Discarded, Metrics, Price, Record, Tokens, Totals
from vlnmon.model.metrics import four_places, number
from vlnmon.model.record import AgentsPart, Fault, PersonsPart

_USAGE = (
    "input_tokens",
    "cached_input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "output_tokens",
)
_BODY = TypeAdapter(Body)
_AS_IS = ("index", "episode_id", "scene_id", "instruction", "attempt", "flags")


def read_record(stored: Json) -> Record:
    agent = fields(stored.get("agent"))
    by_person = not agent and ("tested" in stored or "num_steps" in stored)
    return Record(
        index=stored["index"],
        metrics=Metrics.of(stored.get("metrics")),
        episode_id=stored.get("episode_id"),
        scene_id=stored.get("scene_id"),
        instruction=stored.get("instruction"),
        language=typed(stored.get("language"), str),
        ending=typed(stored.get("end_reason" if by_person else "ending"), str),
        steps=stored.get("num_steps") if by_person else agent.get("env_steps"),
        called_stop=(stored if by_person else agent).get("called_stop"),
        seconds=number(stored.get("wall_sec")),
        attempt=typed(stored.get("attempt"), int),
        flags=typed(stored.get("flags"), list),
        cost=read_cost(agent),
        fault=_read_fault(stored),
        agent=_read_agent(agent),
        person=_read_person(stored) if by_person else None,
        replaces=typed(stored.get("replaces"), bool),
        stored=stored,
    )


def _read_fault(stored: Json) -> Fault | None:
    if not stored.get("error"):
        return None
    return Fault(stored["error"], typed(stored.get("detail"), str), stored.get("cure"), number(stored.get("retry_at")))


def _read_agent(agent: Json) -> AgentsPart:
    return AgentsPart(
        model=str(agent["model"]) if agent.get("model") else None,
        other_models=tuple(items(agent.get("other_models"), str)),
        turns=typed(agent.get("num_turns", agent.get("num_llm_calls")), int),
        tool_calls=fields(agent.get("tool_calls")),
        usage=typed(agent.get("usage"), dict),
        end_reason=typed(agent.get("end_reason"), str),
    )


def _read_person(stored: Json) -> PersonsPart:
    return PersonsPart(
        tested=bool(stored.get("tested")),
        tested_at=number(stored.get("tested_at")) or 0,
        resolution=typed(stored.get("rgb_resolution"), int),
        earlier_scene_visits=typed(stored.get("earlier_scene_visits"), int),
    )


def write_record(record: Record) -> Json:
    if isinstance(record.stored, dict):
        return record.stored
    shared = {key: getattr(record, key) for key in _AS_IS} | {
        "metrics": dict(record.metrics),
        "wall_sec": record.seconds,
    }
    shared |= {"language": record.language} if record.language else {}
    shared |= {} if record.replaces is None else {"replaces": record.replaces}
    return shared | (_write_person(record, record.person) if record.person else _write_agent(record))


def _write_agent(record: Record) -> Json:
    agent = {
        "model": record.agent.model,
        "other_models": list(record.agent.other_models),
        "tool_calls": dict(record.agent.tool_calls),
        "env_steps": record.steps,
        "end_reason": record.agent.end_reason,
        "called_stop": record.called_stop,
        "num_turns": record.agent.turns,
        "usage": record.agent.usage,
        **write_cost(record.cost, "total_cost_usd"),
        **record.agent.extras,
    }
    return {"ending": record.ending, "agent": agent, **(asdict(record.fault) if record.fault else {})}


def _write_person(record: Record, person: PersonsPart) -> Json:
    return {
        "num_steps": record.steps,
        "num_actions": record.steps,
        "called_stop": record.called_stop,
        "end_reason": record.ending,
        "tested": person.tested,
        "tested_at": person.tested_at,
        "rgb_resolution": person.resolution,
        "earlier_scene_visits": person.earlier_scene_visits,
    }


def read_cost(stored: Json) -> Cost:
    tokens = price = None
    if stored.get("tokens"):
        with contextlib.suppress(TypeError, ValueError):
            tokens = Tokens(**stored["tokens"])
            price = Price.model_validate(stored.get("price"))
    reported = number(stored.get("total_cost_usd", stored.get("cost_usd")))
    return Cost(reported, number(stored.get("estimated_cost_usd")), tokens, price)


def write_cost(cost: Cost, key: str = "cost_usd") -> Json:
    if cost.tokens is None:
        return {key: cost.reported}
    price = cost.price.model_dump() if cost.price else None
    return {key: cost.reported, "estimated_cost_usd": cost.estimate, "price": price, "tokens": asdict(cost.tokens)}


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
    index = typed(stored.get("index"), int)
    attempt = typed(stored.get("attempt"), int)
    metrics = Metrics.of(stored.get("metrics")) or None
    return Discarded(index, attempt, stored.get("ending"), stored.get("detail"), read_cost(stored), metrics)


def write_discarded(attempt: Discarded) -> Json:
    which = {"index": attempt.index, "attempt": attempt.attempt}
    more = {key: value for key, value in {"detail": attempt.detail, "metrics": attempt.metrics}.items() if value}
    return {**which, "ending": attempt.ending, **more, **write_cost(attempt.cost)}


def write_totals(totals: Totals, by_people: bool = False) -> Json:
    """A summary's `aggregate`."""
    if by_people:
        return {"tested": totals.count, **totals.means, "num_steps": totals.steps}
    steps = {"env_steps": totals.steps} if totals.count else {}
    return {
        "episode_count": totals.count,
        **totals.means,
        **steps,
        "stop_rate": four_places(totals.exact_stop_rate) or 0.0,
    }


def read_body(stored: Json) -> Body:
    """A damaged one is named: a result must not pass for that of another robot."""
    try:
        return _BODY.validate_python(stored["body"]) if isinstance(stored.get("body"), dict) else R2R
    except ValidationError as error:
        raise Problem(f"The recorded body is damaged at {error.errors()[0]['loc']}.") from error
