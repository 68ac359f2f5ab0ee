harnesses:
  wanderer: {python: wanderer.py:play, options: {turns: 2}}
