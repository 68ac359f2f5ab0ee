"""What a run, a walk and a result are. Nothing here reads or writes."""
