"""The fork server imports this module, which imports those in `worker.PRELOAD_VARIABLE`."""

import gc
import os
from contextlib import suppress
from importlib import import_module

# Collections during imports would find almost no garbage.
gc.disable()

from recproof.workflow.libraries import fill_caches  # noqa: E402
from recproof.workflow.worker import PRELOAD_VARIABLE  # noqa: E402

for module in os.environ.pop(PRELOAD_VARIABLE, "").split():
    # The job that needs a broken module imports it again, and reports the error.
    with suppress(Exception):
        import_module(module)
fill_caches()

# A job's collections neither visit frozen objects nor copy their memory pages.
gc.freeze()
gc.enable()
