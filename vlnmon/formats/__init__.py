"""The model as files hold it. Only here is a stored key spelled, and any may be missing or of the wrong type."""
