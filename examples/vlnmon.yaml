harnesses:
  wall-follower: {python: wall_follower.py:play}
  habitat-class: {python: habitat_class.py:Agent}
  vision-loop: {python: vision_loop.py:play}
  imitation: {python: imitation.py:Policy}
conditions:
  rgbd: {base: bare, senses: [depth, pose]}
  notes: {base: bare, tools: [memory_tool.py:remember]}
