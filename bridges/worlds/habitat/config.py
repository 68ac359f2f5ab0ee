"""habitat-lab's R2R configuration, set to a body and to R2R-CE's measures."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import habitat
from habitat.config.default_structured_configs import MeasurementConfig

from bridges.worlds.body import SUCCESS_M, Body
from bridges.worlds.habitat.registered import DefinedSPL, TrailMeasures


def r2r_config(resolution: int, body: Body) -> Any:
    config = habitat.get_config("benchmark/nav/vln_r2r.yaml")
    with habitat.config.read_write(config):
        task, simulator = config.habitat.task, config.habitat.simulator
        config.habitat.environment.max_episode_steps = 0  # no limit here: the env host keeps the budget
        task.measurements.success.success_distance = SUCCESS_M  # the file says 0.2
        task.measurements.spl.type = DefinedSPL.__name__
        task.measurements["trail"] = MeasurementConfig(type=TrailMeasures.__name__)
        simulator.forward_step_size, simulator.turn_angle = body.forward_step, body.turn_angle
        simulator.habitat_sim_v0.allow_sliding = True
        simulator.habitat_sim_v0.gpu_device_id = _gpu_device()
        agent = simulator.agents.main_agent
        agent.height, agent.radius = body.height, body.radius
        for sensor in agent.sim_sensors.values():
            sensor.width = sensor.height = resolution
            sensor.hfov, sensor.position = body.hfov, [0.0, body.camera_height, 0.0]
        agent.sim_sensors.depth_sensor.max_depth = body.max_depth
    return config


def _gpu_device() -> int:
    """The first visible NVIDIA GPU, or -1 for any EGL device, Mesa's software one included."""
    return 0 if Path("/dev/nvidiactl").exists() and os.environ.get("CUDA_VISIBLE_DEVICES") != "" else -1
