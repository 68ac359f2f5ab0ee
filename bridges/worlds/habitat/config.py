"""habitat-lab's R2R configuration, set to R2R-CE's body and measures."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import habitat
from habitat.config.default_structured_configs import MeasurementConfig

from bridges.worlds import body
from bridges.worlds.habitat import measures


def r2r_config(resolution: int) -> Any:
    config = habitat.get_config("benchmark/nav/vln_r2r.yaml")
    with habitat.config.read_write(config):
        task, simulator = config.habitat.task, config.habitat.simulator
        config.habitat.environment.max_episode_steps = 0  # no limit here: the env host keeps the budget
        task.measurements.success.success_distance = body.SUCCESS_M  # the file says 0.2
        task.measurements.spl.type = measures.DefinedSPL.__name__
        task.measurements["trail"] = MeasurementConfig(type=measures.TrailMeasures.__name__)
        simulator.forward_step_size, simulator.turn_angle = body.FORWARD_M, body.TURN_DEG
        simulator.habitat_sim_v0.allow_sliding = True
        simulator.habitat_sim_v0.gpu_device_id = _gpu_device()
        agent = simulator.agents.main_agent
        agent.height, agent.radius = body.HEIGHT_M, body.RADIUS_M
        for sensor in agent.sim_sensors.values():
            sensor.width = sensor.height = resolution
            sensor.hfov, sensor.position = body.FOV_DEG, [0.0, body.CAMERA_M, 0.0]
        agent.sim_sensors.depth_sensor.max_depth = body.DEPTH_RANGE_M
    return config


def _gpu_device() -> int:
    """The first visible NVIDIA GPU, or -1 for any EGL device, Mesa's software one included."""
    return 0 if Path("/dev/nvidiactl").exists() and os.environ.get("CUDA_VISIBLE_DEVICES") != "" else -1
