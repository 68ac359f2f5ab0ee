"""RxR-CE's robot, as VLN-CE configures it, on habitat-sim alone: a second opinion, with no vlnmon or habitat-lab.

It reads walks as JSON and prints where each went. With `navmesh` it builds that robot's floor, and with `free` it looks
round and moves as Open-Nav does, by setting the agent's rotation.
"""

import json
import sys

import habitat_sim
import numpy as np
import quaternion

MOVES = {
    1: ("move_forward", 0.25),
    2: ("turn_left", 30),
    3: ("turn_right", 30),
    4: ("look_up", 30),
    5: ("look_down", 30),
}


def simulator(scene):
    backend = habitat_sim.SimulatorConfiguration()
    backend.scene_id = scene
    backend.allow_sliding = False
    backend.gpu_device_id = -1
    if hasattr(habitat_sim, "CameraSensorSpec"):
        camera = habitat_sim.CameraSensorSpec()
        camera.hfov = 79
    else:
        camera = habitat_sim.SensorSpec()
        camera.parameters["hfov"] = "79"
    camera.uuid, camera.resolution, camera.position = "rgb", [48, 64], [0.0, 0.88, 0.0]
    agent = habitat_sim.AgentConfiguration()
    agent.height, agent.radius = 0.88, 0.18
    if hasattr(backend, "navmesh_settings"):  # 0.1.7 rebuilds the floor by itself, and a later one is told to
        backend.navmesh_settings = habitat_sim.NavMeshSettings()
        backend.navmesh_settings.set_defaults()
        backend.navmesh_settings.agent_height, backend.navmesh_settings.agent_radius = agent.height, agent.radius
    agent.sensor_specifications = [camera]
    agent.action_space = {
        number: habitat_sim.ActionSpec(name, habitat_sim.ActuationSpec(amount=amount))
        for number, (name, amount) in MOVES.items()
    }
    return habitat_sim.Simulator(habitat_sim.Configuration(backend, [agent]))


def walk(sim, start, rotation, goal, actions):
    x, y, z, w = rotation
    agent = sim.initialize_agent(0, habitat_sim.AgentState(np.array(start), quaternion.quaternion(w, x, y, z)))
    views = [sim.step(action) for action in actions]
    way = habitat_sim.ShortestPath()
    way.requested_start, way.requested_end = agent.get_state().position, np.array(goal, np.float32)
    sim.pathfinder.find_path(way)
    return {
        "position": agent.get_state().position.tolist(),
        "distance": way.geodesic_distance,
        "collided": [bool(view["collided"]) for view in views],
        "frame": views[-1]["rgb"][..., :3].tolist(),
    }


def free_walk(sim, start, rotation, moves):
    x, y, z, w = rotation
    agent = sim.initialize_agent(0, habitat_sim.AgentState(np.array(start), quaternion.quaternion(w, x, y, z)))

    def facing(degrees, state):
        turn = quaternion.from_rotation_vector([0, np.radians(degrees), 0])
        agent.set_state(habitat_sim.AgentState(state.position, turn * state.rotation))
        return sim.get_sensor_observations()["rgb"][..., :3].tolist()

    stops = []
    for degrees, metres in moves:
        state = agent.get_state()
        views = [facing(30 * view, state) for view in range(12)]
        facing(degrees, state)
        for _ in range(int(metres // 0.25)):
            sim.step(1)
        stops.append({"views": views, "position": agent.get_state().position.tolist()})
    return stops


if __name__ == "__main__":
    job, scene, argument = sys.argv[1:]
    sim = simulator(scene)
    if job == "navmesh":
        settings = habitat_sim.NavMeshSettings()
        settings.set_defaults()
        settings.agent_radius = float(argument)
        sim.recompute_navmesh(sim.pathfinder, settings)
        sim.pathfinder.save_nav_mesh(scene[: -len(".glb")] + ".navmesh")
        answer = sim.pathfinder.navigable_area
    else:
        answer = [(free_walk if job == "free" else walk)(sim, **each) for each in json.loads(argument)]
    sim.close()
    print("ANSWER", json.dumps(answer))
