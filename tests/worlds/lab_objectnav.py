"""habitat-lab's own ObjectNav task, with its own loader and measures: a second opinion, with no vlnmon.

It takes the split's file, the scenes' folder and each episode's actions, and prints the metrics and the time of a step.
"""

import json
import sys
import time

import habitat

split, scenes, walks = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
if hasattr(habitat, "Config"):
    config = habitat.get_config()
    config.defrost()
    config.DATASET.merge_from_list(["TYPE", "ObjectNav-v1", "DATA_PATH", split, "SCENES_DIR", scenes])
    config.TASK.TYPE, config.TASK.SENSORS = "ObjectNav-v1", []
    config.TASK.MEASUREMENTS = ["DISTANCE_TO_GOAL", "SUCCESS", "SPL", "SOFT_SPL"]
    config.TASK.DISTANCE_TO_GOAL.DISTANCE_TO, config.TASK.SUCCESS.SUCCESS_DISTANCE = "VIEW_POINTS", 0.1
    simulator = config.SIMULATOR
    simulator.merge_from_list(["TURN_ANGLE", 30, "AGENT_0.HEIGHT", 0.88, "AGENT_0.RADIUS", 0.18])
    simulator.HABITAT_SIM_V0.ALLOW_SLIDING, simulator.HABITAT_SIM_V0.GPU_DEVICE_ID = False, -1
    simulator.AGENT_0.SENSORS = ["RGB_SENSOR", "DEPTH_SENSOR"]
    for sensor in (simulator.RGB_SENSOR, simulator.DEPTH_SENSOR):
        sensor.WIDTH, sensor.HEIGHT, sensor.HFOV, sensor.POSITION = 64, 48, 79, [0, 0.88, 0]
    config.ENVIRONMENT.ITERATOR_OPTIONS.SHUFFLE = False
    config.freeze()
else:
    config = habitat.get_config("benchmark/nav/objectnav/objectnav_hm3d.yaml")
    with habitat.config.read_write(config):
        config.habitat.dataset.data_path, config.habitat.dataset.scenes_dir = split, scenes
        config.habitat.environment.iterator_options.shuffle = False
        config.habitat.simulator.habitat_sim_v0.gpu_device_id = -1
        for sensor in config.habitat.simulator.agents.main_agent.sim_sensors.values():
            sensor.width, sensor.height = 64, 48

answer = []
with habitat.Env(config) as env:
    for episode, actions in zip(list(env.episodes), walks):  # noqa: B905
        env.episode_iterator = iter([episode])
        env.reset()
        began = time.process_time()
        for action in actions:
            env.step(action)
        answer.append({**env.get_metrics(), "seconds": (time.process_time() - began) / len(actions)})
print("ANSWER", json.dumps(answer, default=float))
