"""Names for the array types that recur in signatures."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Complexes = NDArray[np.complex64]
Q15 = NDArray[np.int16]
