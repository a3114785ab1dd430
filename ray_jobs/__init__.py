"""Training and batch prediction on Ray."""
