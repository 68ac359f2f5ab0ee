"""An episode's log as a reader sees it."""
