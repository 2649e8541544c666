"""Forked worker processes, which inherit the models that are already loaded."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")
JOBS_AHEAD = 3  # for each worker
_work: Callable[..., Any]  # in a worker


def _start_worker(work: Callable[..., Any]) -> None:
    from threadpoolctl import threadpool_limits

    global _work
    _work = work
    threadpool_limits(1)  # the other workers have the other cores
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would wait for ever on a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(*job: Any) -> Any:
    return _work(*job)


def forked(work: Callable[..., Result], jobs: Iterable[tuple], workers: int) -> Iterator[Result]:
    """`work(*job)` for each job, in order. `work` must not read a dataset: Polars hangs in a forked process."""
    pending: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work,)) as pool:
        for job in jobs:
            with warnings.catch_warnings():
                # The threads that Python warns of are the dataset reader's and the progress bar's; no worker uses them.
                warnings.filterwarnings("ignore", ".*fork")
                pending.append(pool.submit(_do, *job))
            if len(pending) > JOBS_AHEAD * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
