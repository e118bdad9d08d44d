"""The array types that the pipeline passes along."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
# An entry for each item: a number, a record, or a tuple of any number of things. Only a kind looks inside
# its entries; other code just picks, orders and joins them.
Values = NDArray[Any]
Weights = NDArray[Any]  # one row a weighting, one column a unit
