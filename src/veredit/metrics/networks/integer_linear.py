"""A linear layer in 16-bit integers, of which AVX2 multiplies twice as many at once as of float32.

The rows of the input and of the weights are cut into spans, and each span is scaled to a set length and
rounded. The two lengths multiply to less than 2³¹, so no dot product of spans can overflow.
"""

import math
from typing import Any, TypeAlias

import numba
import numpy as np
import torch
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from torch import Tensor

from veredit.core.arrays import Floats

Shorts: TypeAlias = NDArray[np.int16]

_SPAN = 128  # shorter spans round more finely, and take longer to add up
_INPUT_LENGTH, _WEIGHT_LENGTH, _LARGEST = 32_000, 66_000, 32_000
_TINY = 1e-30
_LANES, _VECTORS, _ROWS = 8, 2, 6  # a tile's sums take 12 of AVX2's 16 registers
_COLUMNS = _LANES * _VECTORS
_BAND_ROWS = 10 * _ROWS  # rounded at a time, so that they stay in the processor's cache
_INTS, _FLOATS = ir.VectorType(ir.IntType(32), _LANES), ir.VectorType(ir.FloatType(), _LANES)


class IntegerLinear:
    """From (M, K) to (M, N) on one core. A row's result does not depend on the other rows."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._inputs = weight.shape[1]
        span = math.gcd(self._inputs, _SPAN)
        spans = weight.reshape(-1, _COLUMNS, self._inputs // span, span)
        steps = (spans.norm(dim=3) / _WEIGHT_LENGTH).maximum(spans.abs().amax(3) / _LARGEST).clamp_min(_TINY)
        pairs = (spans / steps[..., None]).round_().short().unflatten(3, (-1, 2))
        self._panels = pairs.permute(0, 2, 3, 1, 4).contiguous().numpy()
        self._steps = steps.transpose(1, 2).contiguous().numpy()
        self._bias = bias.reshape(len(spans), _COLUMNS).clone().numpy()

    @staticmethod
    def fits(weight: Tensor) -> bool:
        return weight.shape[0] % _COLUMNS == 0 and weight.shape[1] % 2 == 0

    def __call__(self, rows: Tensor) -> Tensor:
        if rows.shape[1:] != (self._inputs,):
            raise ValueError(f"Expected rows of {self._inputs}, not {tuple(rows.shape)}.")
        spans = rows.contiguous().unflatten(1, (self._steps.shape[1], -1))
        result = torch.empty(len(rows), *self._bias.shape, dtype=torch.float32)
        _multiply(spans.numpy(), self._panels, self._steps, self._bias, result.numpy())
        return result.flatten(1)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _multiply(rows: Floats, panels: Shorts, steps: Floats, bias: Floats, result: Floats) -> None:
    count, spans, span = rows.shape
    rounded = np.empty(span, np.int16)
    pairs = rounded.view(np.int32)
    strips = np.zeros((_BAND_ROWS // _ROWS, spans, span // 2, _ROWS), np.int32)
    strip_steps = np.zeros((len(strips), spans, _ROWS), np.float32)
    tile = np.empty((_ROWS, _COLUMNS), np.float32)
    for top in range(0, count, _BAND_ROWS):
        height = min(_BAND_ROWS, count - top)
        for row in range(height):
            strip, slot = divmod(row, _ROWS)
            for part in range(spans):
                strip_steps[strip, part, slot] = _round(rows[top + row, part], rounded)
                for pair in range(len(pairs)):
                    strips[strip, part, pair, slot] = pairs[pair]
        for panel in range(len(panels)):
            for first in range(0, height, _ROWS):
                _tile(strips[first // _ROWS], strip_steps[first // _ROWS], panels[panel], steps[panel], tile)
                for slot in range(min(_ROWS, height - first)):
                    cells = result[top + first + slot, panel]
                    for column in range(_COLUMNS):
                        cells[column] = tile[slot, column] + bias[panel, column]


@numba.njit(inline="always")
def _round(span: Floats, rounded: Shorts) -> np.float32:
    """Returns what one step of the integers stands for, which is not finite if the span is not."""
    squares = np.float32(_TINY)
    for index in range(len(span)):
        squares += span[index] * span[index]
    step = np.sqrt(squares) / np.float32(_INPUT_LENGTH)
    gain = np.float32(1) / step
    for index in range(len(span)):
        rounded[index] = np.int32(np.rint(span[index] * gain))
    return step


@intrinsic
def _tile(_: Any, strip: Any, strip_steps: Any, panel: Any, steps: Any, tile: Any) -> Any:
    """Sets `tile` to the product of a strip (spans, pairs, rows) and a panel (spans, pairs, columns, 2).

    It is written in LLVM's vectors, to keep the sums in registers.
    """
    return numba.void(strip, strip_steps, panel, steps, tile), _emit_tile


def _emit_tile(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
    arrays = [
        context.make_array(kind)(context, builder, it)
        for kind, it in zip(signature.args, arguments, strict=True)
    ]
    strip, strip_steps, panel, steps, tile = (_Cursor(builder, it.data) for it in arrays)
    spans, pairs, _ = cgutils.unpack_tuple(builder, arrays[0].shape)
    totals = [cgutils.alloca_once_value(builder, _FLOATS(None)) for _ in range(_ROWS * _VECTORS)]
    with cgutils.for_range(builder, spans):
        sums = [cgutils.alloca_once_value(builder, _INTS(None)) for _ in totals]
        with cgutils.for_range(builder, pairs):
            weights = [panel.read(_INTS) for _ in range(_VECTORS)]
            for row in range(_ROWS):
                pair = strip.spread(_INTS)
                for weight, so_far in zip(weights, sums[row * _VECTORS :], strict=False):
                    builder.store(builder.add(builder.load(so_far), _dots(builder, pair, weight)), so_far)
        column_steps = [steps.read(_FLOATS) for _ in range(_VECTORS)]
        for row in range(_ROWS):
            row_step = strip_steps.spread(_FLOATS)
            for place, column_step in enumerate(column_steps, row * _VECTORS):
                part = builder.fmul(builder.sitofp(builder.load(sums[place]), _FLOATS), row_step)
                total = builder.fadd(builder.load(totals[place]), builder.fmul(part, column_step))
                builder.store(total, totals[place])
    for total in totals:
        tile.write(builder.load(total))
    return context.get_dummy_value()


def _dots(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    """The dot product of the two pairs in each lane. LLVM makes one instruction of it, `vpmaddwd`."""
    narrow, wide = (ir.VectorType(ir.IntType(bits), 2 * _LANES) for bits in (16, 32))
    products = builder.mul(*(builder.sext(builder.bitcast(it, narrow), wide) for it in (left, right)))
    halves = (_INTS(list(range(first, 2 * _LANES, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, it) for it in halves))


class _Cursor:
    """Emits code that walks through a contiguous array."""

    def __init__(self, builder: ir.IRBuilder, start: ir.Value) -> None:
        self._builder, self._place = builder, cgutils.alloca_once_value(builder, start)

    def read(self, kind: ir.Type) -> ir.Value:
        return self._builder.load(self._advance(kind), align=2)

    def spread(self, vector: ir.VectorType) -> ir.Value:
        """The next element, in every lane."""
        first = self._builder.insert_element(vector(None), self.read(vector.element), _INTS.element(0))
        return self._builder.shuffle_vector(first, first, _INTS(None))

    def write(self, value: ir.Value) -> None:
        self._builder.store(value, self._advance(value.type), align=4)

    def _advance(self, kind: ir.Type) -> ir.Value:
        builder, before = self._builder, self._builder.load(self._place)
        here = builder.bitcast(before, kind.as_pointer())
        builder.store(builder.bitcast(builder.gep(here, [_INTS.element(1)]), before.type), self._place)
        return here
