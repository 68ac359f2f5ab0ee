"""Whether a run's settings make sense. A Problem names the first that does not."""

from bridges.errors import Problem
from bridges.splits import Split
from vlnmon.formats.secrets import PASSWORD, learn_secrets, without_secrets
from vlnmon.harnesses import model_list
from vlnmon.harnesses.harness import Harness
from vlnmon.model import SETTINGS, Method, Price, RunSettings, check_limit
from vlnmon.model.text import texts_in
from vlnmon.parts.lab_file import read_lab
from vlnmon.runs.briefing import check_briefing, check_text
from vlnmon.store import check_name


def checked(spec: RunSettings, harness: Harness) -> RunSettings:
    """With the harness's defaults filled in."""
    learn_secrets(spec.extra)
    for key in SETTINGS.keys() - {"extra"}:
        require_no_secret(getattr(spec, key), f"The setting {key}")
    if spec.tier not in harness.tiers:
        raise Problem(f"{harness.name} has no tier {spec.tier!r}: choose from {', '.join(harness.tiers)}.")
    for key, value in spec.extra.items():
        if harness.extras is not None and key not in harness.extras:
            takes = ", ".join(harness.extras) or "none"
            raise Problem(f"{harness.name} has no extra setting {key!r}: it takes {takes}.")
        if harness.extras and not isinstance(value, harness.extras[key]):
            raise Problem(f"The extra setting {key!r} cannot be {value!r}.")
        if "://" in str(value) and "@" in PASSWORD.sub("", str(value)):
            raise Problem(f"Write the sign-in of {key!r} as USER:PASSWORD@, percent-encoded, or it would be stored.")
    harness.check_extras(spec.model, spec.extra)
    for key in SETTINGS:
        check_limit(key, getattr(spec, key))
    if spec.name is not None:
        check_name(spec.name, "run")
    if spec.briefing is not None:
        check_briefing(spec.briefing)
    for what, text in [
        ("first prompt", spec.first_prompt),
        *((f"instruction of {key}", each) for key, each in (spec.instructions or {}).items()),
    ]:
        check_text(text or "", what)
    return spec.model_copy(update={"model": _checked_model(harness, spec.model)})


def require_no_secret(value: object, what: str) -> None:
    """For what a run must store as it is, to go on with it."""
    if any(without_secrets(text) != text for text in texts_in(value)):
        raise Problem(f"{what} holds a key or a password, and a run stores it. Put that in .env, or in an extra.")


def _checked_model(harness: Harness, asked: str | None) -> str | None:
    model = (asked or "").strip() or next(iter(harness.models), None)
    if model is None and harness.needs_model:
        raise Problem(f"{harness.name} needs a model.")
    if harness.models and model not in harness.models:
        raise Problem(f"{harness.name} has no model {model!r}: choose from {', '.join(harness.models)}.")
    if model and (len(model) > 200 or not model.isprintable() or model.startswith("-")):
        raise Problem(f"{model[:40]!r} is not a model's name.")
    return model


def require_effort(spec: RunSettings, harness: Harness) -> None:
    if spec.tier != "default" and spec.tier not in (efforts := harness.efforts_of(spec.model)):
        model = spec.model or "The default model"
        raise Problem(f"{model} has no tier {spec.tier!r}: choose from {', '.join(['default', *efforts])}.")


def prices_for(spec: RunSettings, harness: Harness, budgeted: bool = False) -> dict[str, Price]:
    """The lab's own. A cap is refused where it is known by now that there will be no cost."""
    prices = read_lab().prices
    needs_price = not harness.reports_cost or str(spec.model).startswith(model_list.LOCAL_PREFIXES)
    capped = spec.is_capped or budgeted
    if capped and needs_price and spec.model and not model_list.price_of(spec.model, prices):
        raise Problem(
            f"{spec.harness} reports no cost for {spec.model}, and no price of it is known, so no spending cap can "
            "hold. Give it one under prices in vlnmon.yaml."
        )
    return prices


def require_vouched(spec: RunSettings, method: Method | None, budgeted: bool = False) -> None:
    if method and method.is_a_command:
        if (spec.is_capped or budgeted) and not (method.harness and method.harness.gateway):
            raise Problem(f"{spec.harness} is a command with no gateway, so no spending cap can hold.")
        if spec.standard:
            raise Problem(f"{spec.harness} is a command, which may have other tools, so it cannot be a standard run.")


def require_instructions(spec: RunSettings, split: Split, episodes: list[int]) -> None:
    """A run in which only some were swapped would be neither experiment."""
    if spec.instructions is not None:
        split.require_unique_ids("the episodes of other instructions")
    ids = [split.episodes[index].episode_id for index in episodes]
    if spec.instructions is not None and (lacking := [each for each in ids if each not in spec.instructions]):
        raise Problem(
            f"The instructions lack {len(lacking)} of the episodes, such as the one with the id {lacking[0]}."
        )
