"""A lab's own method: the parts that it names, their files, and the process that runs them."""
