harnesses:
  wall-follower: {python: wall_follower.py:play}
  habitat-class: {python: habitat_class.py:Agent}
  vision-loop: {python: vision_loop.py:play}
  imitation: {python: imitation.py:Policy}
  waypoint-chooser: {python: waypoint_chooser.py:play}
  learner: {python: lessons.py:play, memory: run, after: lessons.py:learn, feedback: true}
conditions:
  rgbd: {base: bare, senses: [depth, pose]}
  notes: {base: bare, tools: [memory_tool.py:remember]}
  pointing: {base: bare, tools: [go_to_pixel, depth_at, map]}
  piloted: {base: bare, tools: [policy_tool.py:drive, policy_tool.py:arrive], tool_senses: [depth], hide: [step]}
