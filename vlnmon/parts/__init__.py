"""From a name to a harness, condition, body or measure. A built-in one and a lab's take the same road."""
