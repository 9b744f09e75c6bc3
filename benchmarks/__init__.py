"""The product beside its peers: run `python -m benchmarks` from the root of the project."""
