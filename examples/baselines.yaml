# vlnmon experiment baselines.yaml
name: baselines
settings: {split: demo100, episodes: 0-4, harness: baseline}
grid:
  model: [shortest-path, random]
  condition: [bare, nav]
repeats: 2
workers: 2
