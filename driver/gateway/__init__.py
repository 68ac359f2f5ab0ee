"""The gateway on loopback, through which a lab's agents, tools and commands call their models."""
