"""A lab's own code: the files that it uses, and the process that runs it."""
