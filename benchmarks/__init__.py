"""The product beside its peers: run `python -m benchmarks` from the root of the project."""

import os

# These jobs are too small for the libraries' pools of threads, which on a busy machine slow the
# peers down tenfold and would flatter the product.
for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(pool, "1")
