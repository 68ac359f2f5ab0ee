"""habitat-lab's VLN task on habitat-sim. Only the interpreter in VLNMON_HABITAT_PYTHON imports its modules."""
