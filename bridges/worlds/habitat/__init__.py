"""habitat-lab's VLN task on habitat-sim. But for `navmeshes`, only an interpreter with habitat imports its modules."""
