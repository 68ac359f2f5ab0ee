"""`vlnmon.Env`: a run's world, body and measures as a Gymnasium environment. It writes nothing."""

import contextlib
import math
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory

from bridges.actions import listed
from bridges.body import STEP_BUDGET, STOP_CALLED
from bridges.errors import Problem
from bridges.host import Sensed
from bridges.host.service import HostService
from bridges.tools.aids import PANORAMA, SENSES
from bridges.tools.conditions import Condition, Terms
from bridges.tools.free import VIEWS
from vlnmon.formats import Json
from vlnmon.hosts import placing
from vlnmon.installed import find_split
from vlnmon.model import check_limit, number, parse_episodes
from vlnmon.parts.by_name import body_for
from vlnmon.runs.checks import require_ready
from vlnmon.runs.request import split_or_path

SUCCESS_REWARD = 2.5


class InstructionSpace(spaces.Text):
    """Gymnasium reads a `Text` from shared memory only once, so an `AsyncVectorEnv` would give blanks for ever."""


class _SharedInstructions(Sequence[str]):
    def __init__(self, space: InstructionSpace, memory: Any, n: int = 1) -> None:
        self._read = partial(read_from_shared_memory.dispatch(spaces.Text), space, memory, n)

    def __getitem__(self, place: Any) -> Any:
        return self._read()[place]

    def __len__(self) -> int:
        return len(self._read())

    def __deepcopy__(self, _: object) -> Any:
        return self._read()


read_from_shared_memory.register(InstructionSpace, cast(Any, _SharedInstructions))


class Env(gymnasium.Env[Json, Any]):
    """The reward is the metres gained on the way to the goal, and `SUCCESS_REWARD` more for a success."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 8}

    def __init__(
        self,
        split: str | Path | None = None,
        body: str | None = None,
        senses: Iterable[str] = (),
        rgb_resolution: int | None = None,
        depth_resolution: int | None = None,
        step_budget: int = STEP_BUDGET,
        episodes: str | Iterable[int] | None = None,
        render_mode: Literal["rgb_array"] | None = "rgb_array",
    ) -> None:
        self._split = find_split(split_or_path(split))
        own = body_for(self._split, body)
        senses = [senses] if isinstance(senses, str) else list(senses)
        if unknown := set(senses) - set(SENSES):
            raise Problem(f"Unknown sense {unknown.pop()!r}: choose from {', '.join(SENSES)}.")
        limited = {"rgb_resolution": rgb_resolution, "depth_resolution": depth_resolution, "step_budget": step_budget}
        for name, value in limited.items():
            check_limit(name, value)
        width = rgb_resolution or own.frame[0]
        self._terms = Terms(width, step_budget, own, Condition("env", (), senses), depth_resolution=depth_resolution)
        self._actions = self._split.task.actions_of(own)
        self.episodes = self._split.episodes
        """All of the split's, with their goals."""
        given = episodes if isinstance(episodes, str | None) else ",".join(map(str, episodes))
        self.indices = list(range(len(self.episodes))) if given is None else parse_episodes(given, len(self.episodes))
        """Those that `reset` draws from."""
        self.render_mode = render_mode
        self.action_space = spaces.Discrete(max(self._actions) - min(self._actions) + 1, start=min(self._actions))
        self.observation_space = self._spaces(senses)
        self._closing = contextlib.ExitStack()
        self._place: Any = None
        self._host: HostService | None = None
        self._plan: list[int] = []

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Json, Json]:
        """`options={"index": 3}` picks the episode."""
        super().reset(seed=seed)
        if unknown := (options or {}).keys() - {"index"}:
            raise Problem(f"Unknown option {unknown.pop()!r}: reset takes only index.")
        drawn = self.indices[self.np_random.integers(len(self.indices))]
        [index] = parse_episodes(str((options or {}).get("index", drawn)), len(self.episodes))
        if self._place is None:
            require_ready(self._split, self.indices, writes=False)
            self._place = self._closing.enter_context(placing(self._split, self._terms, index))
        self._episode, self._host = self._place(index)
        self._plan = []
        return self._seen(self._walk.sense(None))

    def step(self, action: Any) -> tuple[Json, float, bool, bool, Json]:
        if (action := np.asarray(action).item()) not in self._actions:
            raise ValueError(f"{action!r} is no action. It must be {listed(self._actions)}.")
        self._plan = self._plan[1:] if self._plan[:1] == [action] else []
        needs_no_step = self._host and self._actions[action].says and self._now.end_reason != STOP_CALLED
        host = self._walk if needs_no_step else self._going_on
        return self._moved(host.sense(int(action)))

    def move(self, degrees: float, metres: float) -> tuple[Json, float, bool, bool, Json]:
        """As `step`: turn left by any angle, at no step, and take the whole forward steps that fit in the distance."""
        if not (math.isfinite(degrees) and 0 <= metres < math.inf):
            raise ValueError(f"A move takes a finite angle and distance, not {degrees!r} and {metres!r}.")
        self._going_on.move(float(degrees), float(metres))
        self._plan = []
        return self._moved(self._walk.sense(None))

    def panorama(self, views: int = VIEWS) -> list[Json]:
        """As `episode.panorama`."""
        found = self._walk.panorama(views)
        return [{"heading": turn, "rgb": rgb.as_array(), "depth": depth.as_array()} for turn, rgb, depth in found]

    def _moved(self, now: Sensed) -> tuple[Json, float, bool, bool, Json]:
        before = self._now.pose.distance_to_goal
        seen, info = self._seen(now)
        reward = number((before or 0) - (now.pose.distance_to_goal or 0)) or 0.0
        if now.end_reason:
            info["metrics"] = self._walk.evaluate().metrics
            reward += SUCCESS_REWARD * info["metrics"]["success"]
        return seen, reward, now.end_reason == STOP_CALLED, now.end_reason not in (None, STOP_CALLED), info

    def expert_action(self) -> int:
        """The next of the shortest path to the goal, from wherever the body stands."""
        self._plan = self._plan or self._walk.plan()
        return int(self._plan[0])

    def render(self) -> Any:
        """The present frame."""
        return self._walk and self._now.rgb.as_array()

    def close(self) -> None:
        self._closing.close()
        self._place = self._host = None

    @property
    def _walk(self) -> HostService:
        if self._host is None:
            raise gymnasium.error.ResetNeeded("No episode has begun. Call reset().")
        return self._host

    @property
    def _going_on(self) -> HostService:
        if self._walk and self._now.end_reason:
            raise gymnasium.error.ResetNeeded("The episode is over. Call reset().")
        return self._walk

    def _seen(self, now: Sensed) -> tuple[Json, Json]:
        self._now, episode = now, self._episode
        seen = {"rgb": now.rgb.as_array(), "instruction": episode.instruction}
        if now.depth:
            seen["depth"] = now.depth.as_array()
        if now.from_start:
            seen["pose"] = np.array([*now.from_start[0], now.from_start[1]], np.float32)
        if PANORAMA in self._terms.condition.aids:
            seen[PANORAMA] = np.stack([view["rgb"] for view in self.panorama()])
        about = {"index": episode.index, "episode_id": episode.episode_id, "steps": now.pose.step}
        return seen, about | {"distance_to_goal": now.pose.distance_to_goal, "collided": now.pose.collided}

    def _spaces(self, senses: list[str]) -> spaces.Dict:
        terms, body = self._terms, self._terms.body
        texts = [episode.instruction for episode in self.episodes]
        reach = np.array([*[terms.step_budget * body.forward_step + 1] * 3, 180], np.float32)
        depth = body.frame_of(terms.depth_resolution or terms.resolution)[::-1]
        always = {
            "rgb": spaces.Box(0, 255, (*body.frame_of(terms.resolution)[::-1], 3), np.uint8),
            "instruction": InstructionSpace(
                max(map(len, texts)), min_length=0, charset="".join(sorted(set("".join(texts))))
            ),
        }
        sensed: dict[str, spaces.Space[Any]] = {
            "depth": spaces.Box(0, body.max_depth, depth),
            "pose": spaces.Box(-reach, reach),
            PANORAMA: spaces.Box(0, 255, (VIEWS, *body.frame_of(terms.resolution)[::-1], 3), np.uint8),
        }
        return spaces.Dict(always | {name: sensed[name] for name in senses})
