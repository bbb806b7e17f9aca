"""Names for the array types that the engine passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# Kernels cast numbers to np.int64 where a literal or a narrower type would make numba compile a callee twice.
Whole: TypeAlias = int | np.int64
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
