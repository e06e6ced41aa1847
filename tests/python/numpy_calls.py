"""Random calls, right and wrong, of the functions that have names of NumPy's.

They keep clear of the few corners where NumPy contradicts itself, each of which has a comment.
"""

import math
import random

import numpy as np

DTYPES = "?bhiqBHIQefdfdfd"
METHODS = """inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen
    weibull linear median_unbiased normal_unbiased lower higher midpoint nearest""".split()
MAKERS = {}


def calls_of(names):
    return lambda maker: MAKERS.update(dict.fromkeys(names.split(), maker))


class Dice(random.Random):
    def one(self, *choices):
        return self.choice(choices)

    def shape(self):
        return tuple(
            self.choices(range(6), [1, 6, 8, 12, 8, 4], k=self.one(0, 1, 1, 2, 2, 2, 3, 3))
        )

    def array(self, shape=None, dtypes=DTYPES, specials=(math.nan, math.inf, -math.inf, -0.0)):
        """Small values with many ties, on which a different order of additions changes little."""
        shape = self.shape() if shape is None else shape
        dtype = np.dtype(self.choice(dtypes))
        pool = {"b": [0, 1], "u": [0, 1, 2, 3, 7, 25], "i": [-15, -3, -1, 0, 1, 2, 7]}.get(
            dtype.kind
        )
        if not pool:
            pool = [-2.5, -1, 0, 0.25, 0.5, 1, 1.5, 3]
            pool += list(self.one((), (), specials, specials[:1] * 12))
        array = np.array(self.choices(pool, k=math.prod(shape)), dtype).reshape(shape)
        form = self.randrange(12)
        if form == 0:
            return array.astype(dtype.newbyteorder())
        return array.copy("F") if form == 1 else array

    def broadcasting_to(self, shape):
        return tuple(self.one(size, size, size, 1) for size in shape[self.one(0, 0, 0, 1) :])

    def operand(self, shape, beside):
        return self.one(
            self.array(self.broadcasting_to(shape)),
            self.array(shape, beside.dtype.char),
            self.one(0, 2, -1, 0.1, 0.5, 300, 70000, True, math.nan, 1e300),
            self.array(())[()],
        )

    def axis(self, array):
        """Now and then it is out of range."""
        beyond = self.random() < 0.1 or array.ndim == 0
        return self.randrange(-array.ndim - beyond, array.ndim + beyond)

    def axes(self, array):
        several = tuple(self.sample(range(array.ndim), self.randint(0, array.ndim)))
        return self.one(
            None, self.axis(array), self.axis(array), several, several * self.one(1, 1, 2)
        )

    def some(self, **options):
        """Half of all calls have few enough options to be usual."""
        rare = self.one(0, 0.4)
        usual = ("axis", "keepdims", "ddof")
        return {
            name: value
            for name, value in options.items()
            if self.random() < (0.6 if name in usual else rare)
        }

    def reduction(self, array, **options):
        """`out` is a dtype: the test makes the array, once it knows the shape."""
        usual = {"axis": self.axes(array), "keepdims": self.one(False, True), "out": "d"}
        return self.some(**(usual | options))

    def mask(self, array):
        return self.array(self.broadcasting_to(array.shape), "?")

    def ufunc_options(self, array):
        casting = self.one("safe", "same_kind", "unsafe")
        options = self.some(out=self.choice("?bqfd"), dtype=self.choice("?hqfd"), casting=casting)
        return options | (self.some(where=self.mask(array)) if "out" in options else {})


@calls_of("sum nansum prod")
def sums(dice, name):
    a = dice.array()
    dtype = dice.choice("fd" if a.dtype.kind == "f" else "?bqQd")
    return [a], dice.reduction(a, dtype=dtype, initial=dice.one(2, 0.5), where=dice.mask(a))


@calls_of("max min amax amin nanmax nanmin")
def extremes(dice, name):
    a = dice.array()
    return [a], dice.reduction(a, initial=dice.one(2, 0.5, 300, math.nan), where=dice.mask(a))


@calls_of("mean nanmean var std nanvar nanstd")
def moments(dice, name):
    a = dice.array(specials=(math.nan, math.inf))
    # A mask makes NumPy accept an axis of a scalar.
    options = {"dtype": dice.choice("fd"), "where": dice.mask(a) if a.ndim else True}
    if "mean" not in name:
        centre = dice.array((), "fd", ())
        options |= {"ddof": dice.one(0, 1, 0.5, 3), "correction": 1, "mean": centre}
    return [a], dice.reduction(a, **options)


@calls_of("all any")
def truths(dice, name):
    a = dice.array()
    return [a], dice.reduction(a, where=dice.mask(a))


@calls_of("argmax argmin nanargmax nanargmin")
def positions(dice, name):
    a = dice.array(specials=(math.nan,))
    return [a], dice.reduction(a, axis=dice.one(None, dice.axis(a)), out=dice.choice("qi"))


@calls_of("count_nonzero vector_norm")
def sizes(dice, name):
    a = dice.array()
    order = (
        {"ord": dice.one(0, 1, 3, 0.5, -1, math.inf, -math.inf)} if name == "vector_norm" else {}
    )
    return [a], dice.some(axis=dice.axes(a), keepdims=True, **order)


@calls_of("cumsum cumprod")
def scans(dice, name):
    a = dice.array()
    dtype = dice.choice("d" if a.dtype.kind == "f" else "?bqQd")
    return [a], dice.some(axis=dice.axis(a), dtype=dtype, out="d")


@calls_of("median nanmedian")
def medians(dice, name):
    a = dice.array()
    return [a], dice.reduction(a, keepdims=a.ndim > 0)  # Else NumPy's scalar becomes an array.


@calls_of("quantile nanquantile")
def quantiles(dice, name):
    q = dice.one(0.5, 0.3, 1, 0.0, 1.5, [0.25, 0.8, 1], np.float32(0.25), np.float64(0.7))
    # NumPy's NaN has the dtype of the array, even where a number would have that of q.
    a = (
        dice.array(specials=(math.nan,))
        if type(q) in (int, float)
        else dice.one(dice.array(None, "d", (math.nan,)), dice.array(specials=()))
    )
    options = dice.reduction(a, keepdims=a.ndim > 0, method=dice.choice(METHODS))
    if options.get("method") not in (None, "hazen", "midpoint", "median_unbiased"):
        options.pop("out", None)  # NumPy takes elements only into their own dtype.
    if dice.random() < 0.15 and a.ndim > 0:
        weights = np.abs(dice.array(a.shape, "Bd", ())) + (name == "nanquantile")
        return [a, [0, 0.3, 1]], dice.some(axis=dice.axis(a)) | {
            "method": "inverted_cdf",
            "weights": weights,
        }
    return [a, q], options


@calls_of("sort argsort")
def sorts(dice, name):
    a = dice.array()
    options = dice.some(
        axis=dice.one(None, dice.axis(a)), descending=True, kind=dice.one("stable", "x")
    )
    return [a], options if "kind" in options or name == "sort" else options | {"stable": True}


@calls_of("abs ceil floor sign cos sin tanh exp expm1 log log1p sqrt isnan isfinite logical_not")
def unary(dice, name):
    a = dice.array()
    return [a], dice.ufunc_options(a)


@calls_of("add maximum minimum pow logical_and logical_or")
def binary(dice, name):
    a = dice.array()
    b, options = dice.operand(a.shape, a), dice.ufunc_options(a)
    if "dtype" in options and not hasattr(b, "dtype"):
        b = dice.one(2, 0.5)  # A cast of NaN or 1e300 to an integer has no defined result.
    return dice.sample([a, b], 2), options


@calls_of("where")
def where(dice, name):
    a = dice.array()
    choices = dice.sample([a, dice.operand(a.shape, a)], 2)
    return [dice.array(a.shape), *dice.one([], choices, choices, choices)], {}


@calls_of("select")
def select(dice, name):
    a = dice.array()
    choices = [a, dice.one(dice.array(a.shape), True, 0.1)]
    return [[dice.mask(a), dice.one(dice.mask(a), dice.mask(a), a)], choices], dice.some(
        default=1.5
    )


@calls_of("round")
def rounding(dice, name):
    return [dice.array()], dice.one({}, {"decimals": dice.randint(-2, 2)})


@calls_of("vecdot")
def vecdot(dice, name):
    a = dice.array()
    b = dice.array(
        dice.one(a.shape, a.shape, dice.broadcasting_to(a.shape)), dice.one(DTYPES, a.dtype.char)
    )
    return [a, b], dice.some(axis=dice.axis(a), keepdims=True, out="d", dtype="d")


@calls_of("matmul")
def matmul(dice, name):
    n, k, m = dice.choices(range(4), [1, 3, 4, 4], k=3)
    a = dice.array(dice.one((k,), (n, k), (n, k), (2, n, k), (3, 1, n, k), dice.shape()))
    shape = dice.one((k,), (k, m), (k, m), (1, k, m), (2, k, m), dice.shape())
    b = dice.array(shape, dice.one(DTYPES, a.dtype.char))
    ranks = min(a.ndim, 2), min(b.ndim, 2), (a.ndim > 1) + (b.ndim > 1)
    axes = [dice.one((-2, -1), (-2, -1), (-1, -2), (0, 1), (0, 0))[2 - rank :] for rank in ranks]
    if dice.random() < 0.25:
        return [a, b], {"axes": dice.one(axes, axes, axes, axes[:2], axes[::-1])}
    casting = dice.one("safe", "same_kind")
    return [a, b], dice.some(out=dice.choice("qfd"), dtype=dice.choice("hqfd"), casting=casting)


@calls_of("cross")
def cross(dice, name):
    shapes = (3,), (3, 3), (4, 3), (3, 1), (2, 1, 3)
    a, b = dice.array(dice.choice(shapes)), dice.array(dice.choice(shapes))
    return [a, b], dice.some(axisa=dice.axis(a), axisb=0, axisc=0) | dice.one({}, dice.some(axis=0))


@calls_of("diff")
def diff(dice, name):
    a = dice.array()
    return [a], dice.some(
        n=dice.randint(-1, 4), axis=dice.axis(a), prepend=1, append=dice.array(a.shape)
    )


@calls_of("flip squeeze transpose")
def over_axes(dice, name):
    a = dice.array()
    return [
        a,
        *dice.one([], [dice.axes(a)], [dice.sample(range(a.ndim), a.ndim)] * (name == "transpose")),
    ], {}


@calls_of("reshape")
def reshape(dice, name):
    a = dice.array()
    shape = dice.one(-1, a.shape[::-1], (2, -1), (-1, -1), (), (a.size, 1), [-3, 3])
    return [a, shape], dice.some(order=dice.choice("CFAK"), copy=dice.one(True, False))


@calls_of("roll")
def roll(dice, name):
    a = dice.array()
    return [a, dice.one(1, -7, (1, 2), 2**70)], dice.some(axis=dice.axes(a) if a.ndim else 0)


@calls_of("rot90")
def rot90(dice, name):
    a = dice.array()
    return [a, dice.randint(-2, 5)], dice.some(axes=(dice.axis(a), dice.axis(a)))


@calls_of("diagonal")
def diagonal(dice, name):
    a = dice.array()
    return [a, dice.randint(-3, 3)], dice.some(axis1=dice.axis(a), axis2=dice.axis(a))


@calls_of("split")
def split(dice, name):
    a = dice.array()
    return [a, dice.one(1, 2, 3, -1, [1], [1, 3, 9], [3, -2], [])], dice.some(axis=dice.axis(a))


def calls(name, seed, count):
    """(arguments, options) for each call."""
    dice = Dice(f"{name} {seed}")
    return (MAKERS[name](dice, name) for _ in range(count))
