"""The habitat world's simulator."""

from __future__ import annotations

from typing import Any

import habitat
import habitat_sim
import numpy as np
from habitat.datasets.vln.r2r_vln_dataset import VLNDatasetV1
from habitat.tasks.nav.nav import NavigationGoal
from habitat.tasks.vln.vln import InstructionData, VLNEpisode

from bridges.actions import DOWN, FORWARD, LEFT, RIGHT, STOP, UP
from bridges.body import Body, Pose, facing
from bridges.episodes import Episode
from bridges.errors import Problem
from bridges.splits import Split
from bridges.worlds.habitat.config import config_for
from bridges.worlds.habitat.navmeshes import navmeshes

_TILT, _MOVE_TO = RIGHT + 1, RIGHT + 2
"""Their places among the task's actions."""


class HabitatSimulator:
    """It is handed each episode, so habitat's own loader and its order play no part. habitat keeps the last scene."""

    def __init__(self, split: Split, resolution: int, body: Body, depth_resolution: int) -> None:
        self._split = split
        self._widths = resolution, depth_resolution
        self._body = body
        self._env: Any = None

    def reset(self, episode: Episode) -> Pose:
        scene = self._split.scene_path(episode)
        for file in (scene, *navmeshes(self._split, [episode])):
            if not file.is_file():  # habitat would abort the process, or build a floor of its own
                raise Problem(f"{file} is missing.")
        placed = VLNEpisode(
            episode_id=episode.episode_id,
            scene_id=str(scene),
            start_position=_floats(episode.start_position),
            start_rotation=episode.start_rotation,
            goals=[NavigationGoal(position=goal) for goal in episode.goals],
            reference_path=episode.reference_path,
            instruction=InstructionData(instruction_text=episode.instruction),
            trajectory_id=episode.index,
        )
        if self._env is None:
            dataset = VLNDatasetV1()
            dataset.episodes = [placed]
            self._env = habitat.Env(config_for(self._body, *self._widths), dataset)
        self._env.episode_iterator = iter([placed])
        self._seen = self._env.reset()
        if tilt := self._body.start_tilt:
            self._seen = self._env.sim.look(0, tilt)
        self._tilt = tilt
        if not self._env.sim.pathfinder.is_loaded:  # nothing would collide
            raise Problem(f"habitat has no navmesh for {scene}.")
        return self._pose(collided=False)

    def step(self, move: int) -> Pose:
        self._tilt = self._body.tilted(self._tilt, move)
        look = {"action": _TILT, "action_args": {"degrees": self._tilt}}
        self._seen = self._env.step(look if move in (UP, DOWN) else move)
        return self._pose(collided=move == FORWARD and bool(self._env.sim.previous_step_collided))

    def move_to(self, position: list[float], heading: float) -> Pose:
        place = {"position": _floats(position), "rotation": facing(heading)}
        self._seen = self._env.step({"action": _MOVE_TO, "action_args": place})
        return self._pose(collided=False)

    def is_on_floor(self, position: list[float]) -> bool:
        return bool(self._env.sim.pathfinder.is_navigable(np.array(position, np.float32)))

    def rgb(self) -> np.ndarray:
        return np.asarray(self._seen["rgb"])

    def depth(self) -> np.ndarray:
        metres, body = self._seen["depth"][..., 0], self._body
        scaled = (np.maximum(metres, body.min_depth) - body.min_depth) / (body.max_depth - body.min_depth)
        return np.where(metres > 0, scaled, np.float32("nan"))

    def views(self, turns: list[float]) -> list[tuple[np.ndarray, np.ndarray]]:
        found = []
        for turn in turns:
            self._seen = self._env.sim.look(turn, 0)
            found.append((self.rgb().copy(), self.depth()))  # habitat draws each into the same buffer
        self._seen = self._env.sim.look(0, self._tilt)
        return found

    def plan(self) -> list[int]:
        sim = self._env.sim
        here = sim.get_agent_state().position
        goals = [goal.position for goal in self._env.current_episode.goals]
        way = habitat_sim.MultiGoalShortestPath()
        way.requested_start, way.requested_ends = here, np.array(goals, np.float32)
        goal = way.points[-1] if goals[1:] and sim.pathfinder.find_path(way) else goals[0]
        keys = {"stop_key": STOP, "forward_key": FORWARD, "left_key": LEFT, "right_key": RIGHT}
        try:
            return list(
                sim.make_greedy_follower(0, self._body.forward_step, **keys).find_path(np.array(goal, np.float32))
            )
        except habitat_sim.errors.GreedyFollowerError:
            return [STOP]

    def walkable(self) -> list[list[list[float]]]:
        return list(np.array(self._env.sim.pathfinder.build_navmesh_vertices()).reshape(-1, 3, 3).tolist())

    def close(self) -> None:
        if self._env is not None:
            self._env.close()

    def _pose(self, collided: bool) -> Pose:
        state = self._env.sim.get_agent_state()
        rotation = [state.rotation.x, state.rotation.y, state.rotation.z, state.rotation.w]
        return Pose(state.position.tolist(), rotation, float(self._env.get_metrics()["distance_to_goal"]), collided)


def _floats(position: list[float]) -> list[float]:
    """A file may write 1 for 1.0, which habitat-sim 0.1.7 does not take."""
    return list(map(float, position))
