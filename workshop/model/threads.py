"""How many threads NumPy's matrix products may use.

Threads round their sums in another order. So that a seed gives the same weights in every run,
the choice depends on the batch size alone, and never on how busy the machine is.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Any


def threads_for(batch_size: int) -> AbstractContextManager[Any]:
    """Return a context to train in. With one example at a time, threads would mostly wait."""
    if batch_size > 1:
        return nullcontext()
    try:
        from threadpoolctl import threadpool_limits
    except ImportError:  # it only saves time, so training goes on without it
        return nullcontext()
    return threadpool_limits(limits=1, user_api="blas")
