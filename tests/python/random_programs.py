"""Seeded programs that make deferred results, and then do everything else to them and to their
inputs. Each step is done to our arrays and to NumPy's."""

import contextlib
import hashlib
import operator
import random
from dataclasses import dataclass
from typing import Any

import numpy

import twinarray
import twinarray.numpy as np

EXACT_TYPES = ["i1", "u2", "i4", "i8"]
OTHER_TYPES = ["f2", "f4", "f4", "f8", "f8", "c8", "i4"]
EXTENTS = [1, 2, 3, 4, 6, 8]


@dataclass
class Pair:
    ours: Any
    plain: Any

    def view(self, make):
        return Pair(make(self.ours), make(self.plain))


class Program:
    """Without `exact` it has rounded functions, so NumPy only keeps the shapes."""

    def __init__(self, seed, *, exact=True, faults=False):
        self.seed, self.exact, self.faults = seed, exact, faults
        self.random = random.Random(seed)
        self.device = twinarray.current_place().device
        self.places = [self.device] * 8 + [twinarray.Stream(self.device), twinarray.host]
        self.types = EXACT_TYPES if exact else OTHER_TYPES
        self.seen = hashlib.sha256()
        self.failures = 0
        self.arrays = [self.new(self.any_shape()) for _ in range(5)]

    def run(self, steps=60):
        actions = [self.compute] * 6 + [self.assign, self.update, self.reduce, self.read]
        actions += [self.set_element, self.export, self.release, self.copy]
        for _ in range(steps):
            with twinarray.use(self.random.choice(self.places)), numpy.errstate(all="ignore"):
                self.random.choice(actions)()
        for each in self.arrays:
            self.check(each)
        return self

    def digest(self):
        return self.seen.hexdigest()

    def attempt(self, work):
        """With faults, a call of the device may fail in `work`, which is then done again."""
        if self.faults and self.random.random() < 0.5:
            twinarray.sim.fail_call(self.device, self.random.randint(1, 4))
            try:
                return work()
            except (twinarray.DeviceError, twinarray.OutOfMemoryError):
                self.failures += 1
            finally:
                twinarray.sim.fail_call(self.device, 0)
        return work()

    def check(self, pair):
        found = numpy.array(self.attempt(pair.ours.numpy))
        if self.exact:
            numpy.testing.assert_array_equal(found, pair.plain, f"seed {self.seed}", strict=True)
        parts = numpy.stack([found.real, found.imag]).astype(float)
        self.seen.update(numpy.where(numpy.isnan(parts), 7.0, parts).tobytes())

    def any_shape(self):
        return [self.random.choice(EXTENTS) for _ in range(self.random.randint(1, 3))]

    def new(self, shape):
        values = numpy.random.default_rng(self.random.getrandbits(32)).uniform(1, 99, shape)
        order = self.random.choice("CCF")
        plain = (values if self.exact else values / 50).astype(
            self.random.choice(self.types), order
        )
        return Pair(
            twinarray.asarray(plain.copy(order), place=self.random.choice(self.places)), plain
        )

    def keep(self, pair):
        self.arrays[self.random.randrange(len(self.arrays))] = pair

    def part(self, extent, count):
        step = self.random.choice([1, 1, 1, 2, 3])
        step = step if (count - 1) * step < extent else 1
        first = self.random.randrange(extent - (count - 1) * step)
        last = first + (count - 1) * step
        if self.random.random() < 0.2:
            return slice(last, first - 1 if first else None, -step)
        return slice(first, last + 1, step)

    def any_view(self):
        pair = self.random.choice(self.arrays)
        for _ in range(self.random.randint(0, 2)):
            shape, way = pair.plain.shape, self.random.random()
            if way < 0.5:
                key = tuple(self.part(n, self.random.randint(1, n)) for n in shape)
                pair = pair.view(operator.itemgetter(key))
            elif way < 0.7:
                axes = self.random.sample(range(len(shape)), len(shape))
                pair = pair.view(operator.methodcaller("transpose", axes))
            elif way < 0.8 and len(shape) > 1:
                pair = pair.view(operator.itemgetter(self.random.randrange(shape[0])))
            elif pair.plain.flags.c_contiguous and pair.ours.flags.c_contiguous:
                columns = self.random.choice([n for n in EXTENTS if pair.plain.size % n == 0])
                pair = pair.view(operator.methodcaller("reshape", -1, columns))
        return pair

    def operand_for(self, shape):
        """A view that broadcasts to `shape`."""
        pair = self.any_view()
        while pair.plain.ndim > len(shape):
            pair = pair.view(operator.itemgetter(0))
        key = tuple(
            self.part(has, wanted if has >= wanted else 1)
            for has, wanted in zip(pair.plain.shape, shape[-pair.plain.ndim :], strict=True)
        )
        return pair.view(operator.itemgetter(key))

    def call(self, work, *operands):
        """`work` takes a namespace and arrays. Its result is laid out in NumPy as ours is."""
        ours = self.attempt(lambda: work(np, *(each.ours for each in operands)))
        plain = work(numpy, *(each.plain for each in operands))
        return Pair(ours, plain.copy("C" if ours.flags.c_contiguous else "F"))

    def expression(self, first):
        for _ in range(self.random.randint(1, 4)):
            k, to = self.random.randint(1, 9), self.random.choice(self.types)
            works = [
                lambda _, a, b: a + b,
                lambda _, a, b: b - a,
                lambda _, a, b: a * b,
                lambda _, a, b, k=k: a * k + b,
                lambda _, a, b: a * a - b,
                lambda xp, a, b: xp.where(abs(a) > abs(b), a, b),
                lambda _, a, __, to=to: abs(a).astype(to),
            ]
            if not self.exact:
                works += [lambda _, a, b: a / b, lambda xp, a, b: xp.sqrt(abs(a)) * xp.sin(b)]
            first = self.call(self.random.choice(works), first, self.operand_for(first.plain.shape))
        return first

    def values_for(self, target):
        values = self.expression(self.operand_for(target.plain.shape))
        if values.plain.dtype == target.plain.dtype:
            return values
        return self.call(lambda _, a: abs(a).astype(target.plain.dtype), values)

    def compute(self):
        first = self.any_view() if self.random.random() < 0.7 else self.new(self.any_shape())
        self.keep(self.expression(first))

    def assign(self):
        target = self.any_view()
        values = self.values_for(target)
        self.attempt(lambda: operator.setitem(target.ours, ..., values.ours))
        target.plain[...] = values.plain.copy()

    def update(self):
        target = self.any_view()
        values = self.values_for(target)
        self.attempt(lambda: operator.iadd(target.ours, values.ours))
        target.plain += values.plain.copy()

    def reduce(self):
        values = self.expression(self.any_view())
        axis = self.random.randrange(values.plain.ndim)
        works = [
            lambda _, a: a.sum(axis, keepdims=True, dtype=a.dtype),
            lambda _, a: abs(a).max(axis, keepdims=True),
            lambda _, a: abs(a).argmin(axis, keepdims=True),
            lambda _, a: a[..., None].repeat(2, -1).cumsum(axis, dtype=a.dtype)[..., 0] + 0,
            lambda _, a: abs(a).astype("i8").cumsum(axis),
        ]
        self.keep(self.call(self.random.choice(works), values))

    def copy(self):
        self.keep(self.call(lambda _, a: a.copy(), self.any_view()))

    def read(self):
        self.check(self.any_view())

    def set_element(self):
        target = self.any_view()
        at = tuple(self.random.randrange(n) for n in target.plain.shape)
        self.attempt(lambda: operator.setitem(target.ours, at, 5))
        target.plain[at] = 5

    def export(self):
        target = self.any_view()
        with contextlib.ExitStack() as scopes:
            view = self.attempt(
                lambda: scopes.enter_context(target.ours.read_write(twinarray.host))
            )
            view += 1
        target.plain += 1

    def release(self):
        pair = self.random.choice(self.arrays)
        self.attempt(lambda: pair.ours.release(self.device))
