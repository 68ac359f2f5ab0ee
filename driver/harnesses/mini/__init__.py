"""mini-swe-agent, through LiteLLM."""
