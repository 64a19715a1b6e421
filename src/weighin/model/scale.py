"""The monotone map between one variable's own units and a network's."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats


@dataclass(frozen=True)
class Scale:
    """`(bent(clip(x, low, high)) - centre) / spread`.

    With `bend` at 0, `bent` is the identity. Otherwise it is `asinh((x - origin) / bend)`: straight near the
    origin and logarithmic in the tails. `lift` multiplies the way back from a bent target, so that it gives
    the mean and not the median (Duan 1983).
    """

    centre: float = 0.0
    spread: float = 1.0
    origin: float = 0.0
    bend: float = 0.0
    low: float = -np.inf
    high: float = np.inf
    lift: float = 1.0

    def forward(self, values: Floats) -> Floats:
        values = self._limited(values)
        if self.bend:
            values = np.arcsinh((values - self.origin) / self.bend)
        return (values - self.centre) / self.spread

    def inverse(self, scaled: Floats) -> Floats:
        values = scaled * self.spread + self.centre
        if self.bend:
            values = self.origin + self.lift * self.bend * np.sinh(np.clip(values, -700, 700))
        return self._limited(values)

    def _limited(self, values: Floats) -> Floats:
        return values if self.low == -np.inf and self.high == np.inf else np.clip(values, self.low, self.high)
