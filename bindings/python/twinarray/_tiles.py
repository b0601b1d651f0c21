"""Running the program's own code over arrays of any size, one tile at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import _core
from ._array import Array
from ._kernels import In, InOut, Out
from ._places import Place, PlaceLike, place_of, resolve, use


@dataclass(frozen=True, slots=True)
class Tile:
    """The rows from `begin` up to `end` of each array, and where to work on them.

    An `In` also has `before` rows in front of these, and `after` behind them.
    """

    begin: int
    end: int
    before: int
    after: int
    place: Place


def for_each_tile(
    body: Callable[..., object],
    *arrays: In | Out | InOut,
    halo: int = 0,
    places: Sequence[PlaceLike] = (),
    axis: int | None = None,
    most_rows: int = 0,
) -> None:
    """Cuts arrays into bands that fit on the device, and calls `body(tile, *slices)` for each.

    The tile's place is the current one in `body`. The next tile's inputs go up, and earlier results
    come down, while its work runs. `places`, each on a device of its own, share the tiles. `axis`
    is by default the first array's slowest.

    Raises ShapeError unless the arrays have the same number of rows, and AccessError if one that is
    written overlaps another. Tiles before one that raises keep their results.
    """
    for each in arrays:
        if not isinstance(each, In | Out | InOut):
            raise TypeError(f"for_each_tile takes In, Out or InOut, not {type(each).__name__}")
    if isinstance(places, str):
        raise TypeError(f"places is a list, such as [{places!r}]")
    chosen = [resolve(each) for each in places] or [_core.current_place()]

    def run(begin: int, end: int, before: int, after: int, at: int, slices: list[Array]) -> None:
        with use(place_of(chosen[at])) as place:
            body(Tile(begin, end, before, after, place), *slices)

    uses = [(each.array, each._access_mode) for each in arrays]
    _core.for_each_tile(run, uses, halo, chosen, axis, most_rows)
