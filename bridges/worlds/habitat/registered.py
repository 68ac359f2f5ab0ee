"""What is registered beside habitat-lab's own parts, the same in each of its versions."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

import habitat_sim
import magnum
from habitat.core.embodied_task import SimulatorTaskAction
from habitat.core.registry import registry
from habitat.sims.habitat_simulator.habitat_simulator import HabitatSim

from bridges.body import Body
from bridges.errors import Problem
from bridges.worlds.habitat.navmeshes import beside, is_readable


class FloorSim(HabitatSim):  # type: ignore[misc]
    """Walks the body's floor. Left alone, habitat quietly replaces a navmesh that is damaged, or made otherwise."""

    body: Body
    _built: ClassVar[dict[tuple[Path, tuple[float, float]], Any]] = {}
    """By scene and size. Building one takes seconds, and a run comes back to each scene."""

    @classmethod
    def of(cls, body: Body) -> str:
        """Registers it for this body, and returns its name."""
        registry.register_simulator(type(cls.__name__, (cls,), {"body": body}))
        return cls.__name__

    def create_sim_config(self, sensors: Any) -> Any:
        config = super().create_sim_config(sensors)
        config.sim_cfg.load_semantic_mesh = False  # no sensor looks at it, and Matterport's is large
        return config

    def look(self, left: float, up: float) -> Any:
        """Point the cameras so many degrees from the body's own way, and return what they see."""
        turn = magnum.Quaternion.rotation(magnum.Deg(left), magnum.Vector3.y_axis())
        for camera in self.get_agent(0)._sensors.values():
            camera.node.rotation = turn * magnum.Quaternion.rotation(magnum.Deg(up), magnum.Vector3.x_axis())
        return self.get_observations_at(keep_agent_at_new_pose=True)

    def _config_pathfinder(self, config: Any) -> None:
        navmesh = beside(Path(config.sim_cfg.scene_id))
        self.pathfinder = habitat_sim.nav.PathFinder()
        if self.body.floor == "rebuilt" or not navmesh.exists():
            self.pathfinder = self._built_for(navmesh, self.body.floor_size)
        elif not is_readable(self.pathfinder, navmesh):
            raise Problem(f"habitat cannot read the navmesh {navmesh}.")

    def _built_for(self, scene: Path, size: tuple[float, float]) -> Any:
        """As habitat-sim 0.1.7 does for VLN-CE: with the default settings but for the size."""
        if (scene, size) not in self._built:
            settings = habitat_sim.NavMeshSettings()
            settings.set_defaults()
            settings.agent_height, settings.agent_radius = size
            self.recompute_navmesh(self.pathfinder, settings)
            self._built[scene, size] = self.pathfinder
        return self._built[scene, size]


@registry.register_task_action
class Tilt(SimulatorTaskAction):  # type: ignore[misc]
    """Point the cameras so many degrees above level. habitat-lab's own looks know no limit."""

    def step(self, degrees: int, *args: Any, **kwargs: Any) -> Any:
        return self._sim.look(0, degrees)


@registry.register_task_action
class MoveTo(SimulatorTaskAction):  # type: ignore[misc]
    def step(self, position: list[float], rotation: list[float], *args: Any, **kwargs: Any) -> Any:
        return self._sim.get_observations_at(position, rotation, keep_agent_at_new_pose=True)
