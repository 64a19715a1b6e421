"""tanh and exp as ratios of polynomials. Unlike the library's, they let a loop be vectorised."""

from typing import Any

import numpy as np

from weighin.kernels.compiler import part


@part
def fast_tanh(value: np.float32) -> np.float32:
    """Within 1e-5."""
    above, below = _lambert(value, np.float32(6.4))
    return np.float32(above / below)


@part
def exact_tanh(value: float) -> float:
    """From the tanh of an eighth of the value, doubled three times; within 1e-14."""
    above, below = _lambert(value / 8, 2.4)
    for _ in range(3):
        above, below = 2 * above * below, above * above + below * below
    return np.float64(above / below)


@part
def _lambert(value: Any, limit: Any) -> tuple[Any, Any]:
    """The two parts of Lambert's continued fraction for tanh, cut after eleven terms."""
    f = type(limit)
    x = limit if value > limit else -limit if value < -limit else value
    s = x * x
    above = f(13749310575.0) + s * (
        f(1964187225.0) + s * (f(64324260.0) + s * (f(675675.0) + s * (f(2145.0) + s)))
    )
    below = f(13749310575.0) + s * (
        f(6547290750.0) + s * (f(413513100.0) + s * (f(7567560.0) + s * (f(45045.0) + s * f(66.0))))
    )
    return x * above, below


@part
def fast_exp(value: np.float32) -> np.float32:
    """For values up to 0: a Padé approximant of exp(value / 16), squared four times. It stops at exp(-48)."""
    f = np.float32
    x = max(value, f(-48.0)) * f(0.0625)
    s = x * x
    even, odd = f(30240.0) + s * (f(3360.0) + s * f(30.0)), x * (f(15120.0) + s * (f(420.0) + s))
    power = (even + odd) / (even - odd)
    for _ in range(4):
        power *= power
    return power
