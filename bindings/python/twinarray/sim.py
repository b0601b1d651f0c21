"""Controls of the simulated GPUs, for tests. None waits."""

from . import _core, _places

__all__ = ["fail_call", "seed", "set_page_size"]


def seed(value: int) -> None:
    """Restarts the random order in which queued work runs."""
    _core.seed_sim(value)


def set_page_size(device: _places.Device | str, nbytes: int) -> None:
    """Sets the least memory that a `sim` device maps for a part of an array; 0 for no paging."""
    _core.set_sim_page_size(_places.resolve(device), nbytes)


def fail_call(device: _places.Device | str, n: int, *, sticky: bool = False) -> None:
    """Makes the `n`th call from now to a `sim` device fail; with `sticky`, the device faults."""
    _core.fail_sim_call(_places.resolve(device), n, sticky)
