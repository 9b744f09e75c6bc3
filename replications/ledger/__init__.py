"""The ledger: each printed claim, what we compute for it, and the verdict."""
