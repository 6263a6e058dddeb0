import os

# Test processes share the machine, and threads that compete for a core are many times slower.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ["DVC_NO_ANALYTICS"] = "1"
os.environ.pop("RECPROOF_MIRROR", None)

from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
