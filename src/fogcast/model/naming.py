"""Inputs are small functions, which a saved model lists by name."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

Subject = TypeVar("Subject")
Input = Callable[[Subject], ArrayLike | None]  # None stands for zeros


class Catalogue(dict[str, Input], Generic[Subject]):
    """Calling it, as a decorator, files a function under its own name."""

    def __call__(self, function: Input[Subject]) -> Input[Subject]:
        self[function.__name__] = function
        return function

    def fill(self, table: np.ndarray, names: "tuple[str, ...] | dict[str, float]", subject: Subject) -> None:
        """Put each named input in its row of `table`, which holds zeros."""
        for row, name in enumerate(names):
            values = self[name](subject)
            if values is not None:
                table[row] = values
