harnesses:
  wall-follower: {python: wall_follower.py:play}
  habitat-class: {python: habitat_class.py:Agent}
  vision-loop: {python: vision_loop.py:play}
conditions:
  rgbd: {base: bare, senses: [depth, pose]}
  notes: {base: bare, tools: [memory_tool.py:remember]}
