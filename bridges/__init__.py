"""The ground floor: simulated worlds, the env host that owns an episode, and the tools an agent gets."""
