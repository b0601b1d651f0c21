"""As `numpy.random`. A seed gives one stream on every device, but not NumPy's."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._generator import Generator, RandomState

__all__ = list(np.random.__all__)

_shared = RandomState()
ranf = sample = _shared.random_sample


def seed(seed: Any = None) -> None:
    """Seeds NumPy's own functions too, from which other libraries draw."""
    _shared.seed(seed)
    np.random.seed(seed.tolist() if hasattr(seed, "tolist") else seed)


def default_rng(seed: Any = None) -> Generator:
    """A generator from whatever seeds one of NumPy's. One of ours is returned as it is."""
    return seed if isinstance(seed, Generator) else Generator(seed)


def __getattr__(name: str) -> Any:
    """The functions share one `RandomState`. The other names are NumPy's own."""
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_shared if hasattr(np.random.RandomState, name) else np.random, name)
