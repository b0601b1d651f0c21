"""The class `Array`, for the modules from which its methods are made.

At run time this is the extension's base class, of which every instance is an `Array`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._array import Array
else:
    from ._core import ArrayBase as Array

__all__ = ["Array"]
