settings: {split: demo100, episodes: 0-5, condition: bare}
cells:
  - {harness: wanderer, options.turns: 2, label: Ours, group: Zero-shot}
  - {harness: wanderer, options.turns: 0, label: Ours (w/o turns), group: Zero-shot}
  - {harness: baseline, label: Shortest path, group: Upper bounds}
repeats: 2
