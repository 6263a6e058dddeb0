"""`inspect`, `compare` and `check-gpu`."""
