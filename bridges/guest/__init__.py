"""The process in which a lab's own agent or tools run. It is told nothing that the agent may not know.

It runs in any Python from 3.8 up, and needs no package. It is sent pickles, and answers in JSON, so that it cannot
make its parent run anything.
"""

IS_A_CLASS = "class"
"""What a guest answers when it has loaded such an agent."""
UNANSWERED = ("saw",)
"""The requests of a guest for which it waits for no answer."""
