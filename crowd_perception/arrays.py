"""Names for the array types that pass between stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Picture: TypeAlias = NDArray[Any]
"""(height, width, 3) uint8, in OpenCV's blue, green, red order."""

GREY = (114, 114, 114)
"""Fills the parts of a picture that show nothing."""

Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
