"""habitat-lab's configuration for a body: all that differs between its versions.

The body's height and radius go to `FloorSim` alone, since each version would build another navmesh from them.
Depth comes in metres with no nearest limit, or a hole could not be told from a wall.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import habitat

from bridges.actions import END, MOVES
from bridges.body import Body
from bridges.worlds.habitat.registered import FloorSim, MoveTo, Tilt


def config_for(body: Body, resolution: int, depth_resolution: int) -> Any:
    """Neither has a limit of steps: the env host keeps the budget."""
    return (_with_yacs if hasattr(habitat, "Config") else _with_hydra)(body, resolution, depth_resolution)


def _with_yacs(body: Body, resolution: int, depth_resolution: int) -> Any:
    """Up to habitat-lab 0.2.2."""
    config = habitat.get_config()
    config.defrost()
    task, simulator = config.TASK, config.SIMULATOR
    config.ENVIRONMENT.MAX_EPISODE_STEPS = 0
    task.TYPE = "VLN-v0"
    task.POSSIBLE_ACTIONS = [END.name, *(move.name for move in MOVES), "TILT", "MOVE_TO"]
    task.ACTIONS.TILT = habitat.Config({"TYPE": Tilt.__name__})
    task.ACTIONS.MOVE_TO = habitat.Config({"TYPE": MoveTo.__name__})
    task.MEASUREMENTS = ["DISTANCE_TO_GOAL"]
    simulator.TYPE = FloorSim.of(body)
    simulator.FORWARD_STEP_SIZE = body.forward_step
    simulator.TURN_ANGLE = body.turn_angle
    simulator.HABITAT_SIM_V0.ALLOW_SLIDING = body.sliding
    simulator.HABITAT_SIM_V0.GPU_DEVICE_ID = _gpu_device()
    simulator.AGENT_0.SENSORS = ["RGB_SENSOR", "DEPTH_SENSOR"]
    for sensor in (simulator.RGB_SENSOR, simulator.DEPTH_SENSOR):
        sensor.WIDTH, sensor.HEIGHT = body.frame_of(resolution)
        sensor.HFOV = body.hfov
        sensor.POSITION = [0.0, body.camera_height, 0.0]
    simulator.DEPTH_SENSOR.WIDTH, simulator.DEPTH_SENSOR.HEIGHT = body.frame_of(depth_resolution)
    simulator.DEPTH_SENSOR.NORMALIZE_DEPTH = False
    simulator.DEPTH_SENSOR.MIN_DEPTH = 0.0
    simulator.DEPTH_SENSOR.MAX_DEPTH = float(body.max_depth)
    config.freeze()
    return config


def _with_hydra(body: Body, resolution: int, depth_resolution: int) -> Any:
    from habitat.config.default_structured_configs import ActionConfig

    config = habitat.get_config("benchmark/nav/vln_r2r.yaml")
    with habitat.config.read_write(config):
        task, simulator = config.habitat.task, config.habitat.simulator
        config.habitat.environment.max_episode_steps = 0
        task.actions["tilt"] = ActionConfig(type=Tilt.__name__)
        task.actions["move_to"] = ActionConfig(type=MoveTo.__name__)
        task.measurements = {"distance_to_goal": task.measurements.distance_to_goal}
        simulator.type = FloorSim.of(body)
        simulator.forward_step_size = body.forward_step
        simulator.turn_angle = body.turn_angle
        simulator.habitat_sim_v0.allow_sliding = body.sliding
        simulator.habitat_sim_v0.gpu_device_id = _gpu_device()
        if "default_agent_navmesh" in simulator:  # with it, 0.3 builds a navmesh before it is told which to walk
            simulator.default_agent_navmesh = False
        sensors = simulator.agents.main_agent.sim_sensors
        for sensor in sensors.values():
            sensor.width, sensor.height = body.frame_of(resolution)
            sensor.hfov = body.hfov
            sensor.position = [0.0, body.camera_height, 0.0]
        sensors.depth_sensor.width, sensors.depth_sensor.height = body.frame_of(depth_resolution)
        sensors.depth_sensor.normalize_depth = False
        sensors.depth_sensor.min_depth = 0.0
        sensors.depth_sensor.max_depth = body.max_depth
    return config


def _gpu_device() -> int:
    """The first visible NVIDIA GPU, or -1 for any EGL device, Mesa's software one included."""
    return 0 if Path("/dev/nvidiactl").exists() and os.environ.get("CUDA_VISIBLE_DEVICES") != "" else -1
