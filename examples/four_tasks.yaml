# vlnmon experiment four_tasks.yaml
name: four-tasks
settings: {harness: baseline, episodes: 0-3, rgb_resolution: 128}
grid:
  model: [shortest-path, random]
  split: [demo100, demo_guide, demo_objects, demo_questions]
workers: 2
