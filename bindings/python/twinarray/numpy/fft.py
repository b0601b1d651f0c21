"""As `numpy.fft`. The transforms are fallbacks."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .. import _ranges, _rearranging
from .._base import Array
from .._operands import axes_of
from .._places import PlaceLike, use
from ._dispatch import held, makes, require
from ._others import looking_in

__all__ = list(np.fft.__all__)
__getattr__ = looking_in(np.fft, globals())


def _shifting(model: Any, sign: int) -> Any:
    @makes(model, 1)
    def function(x: Array, axes: Any = None) -> Array:
        along = axes_of(range(x.ndim) if axes is None else axes, x.ndim)
        require(along)
        return _rearranging.roll(x, [sign * (x.shape[each] // 2) for each in along], along)

    return function


def _frequencies(model: Any, is_real: bool) -> Any:
    @makes(model)
    def function(
        n: int, d: Any = 1.0, device: PlaceLike | None = None, *, dtype: Any = None
    ) -> Any:
        n = operator.index(n) if isinstance(n, Array) else n
        require(isinstance(n, int | np.integer) and n > 0)
        with use(device):
            steps = _ranges.arange(n // 2 + 1 if is_real else n)
            if not is_real:
                steps = (steps + n // 2) % n - n // 2
            return (steps * (1.0 / (n * d))).astype(held(dtype), copy=False)

    return function


fftshift, ifftshift = _shifting(np.fft.fftshift, 1), _shifting(np.fft.ifftshift, -1)
fftfreq, rfftfreq = _frequencies(np.fft.fftfreq, False), _frequencies(np.fft.rfftfreq, True)
