"""One pixel of a bicubic warp, in vector instructions. Numba does not find them, and is five times slower."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_BEND = -0.65
# Keys' weights of the four taps as polynomials in the position, from the cube down.
_POWERS = [
    [_BEND, _BEND + 2, -_BEND - 2, -_BEND],
    [-2 * _BEND, -_BEND - 3, 2 * _BEND + 3, _BEND],
    [_BEND, 0.0, -_BEND, 0.0],
    [0.0, 1.0, 0.0, 0.0],
]
_INDEX, _FLOAT = ir.IntType(32), ir.FloatType()


class _Vectors:
    """Writes LLVM's arithmetic on vectors of floats."""

    def __init__(self, builder: Any) -> None:
        self._builder = builder

    def constant(self, values: list[float]) -> Any:
        return ir.Constant(ir.VectorType(_FLOAT, len(values)), values)

    def pick(self, vector: Any, lanes: list[int]) -> Any:
        return self._builder.shuffle_vector(
            vector, vector, ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes)
        )

    def repeat(self, value: Any) -> Any:
        return self.pick(self._builder.insert_element(self.constant([0.0]), value, _INDEX(0)), [0] * 4)

    def multiply_add(self, a: Any, b: Any, c: Any) -> Any:
        product = self._builder.fmul(a, b, flags=["fast"])
        return product if c is None else self._builder.fadd(product, c, flags=["fast"])

    def weights(self, position: Any) -> Any:
        result = self.constant(_POWERS[0])
        for power in _POWERS[1:]:
            result = self.multiply_add(result, self.repeat(position), self.constant(power))
        return result

    def load(self, data: Any, offset: Any) -> Any:
        """Sixteen bytes, as floats."""
        kind = ir.VectorType(ir.IntType(8), 16)
        address = self._builder.bitcast(self._builder.gep(data, [offset]), kind.as_pointer())
        return self._builder.uitofp(self._builder.load(address, align=1, typ=kind), ir.VectorType(_FLOAT, 16))


@intrinsic
def bicubic(typing: Any, source: Any, at: Any, pitch: Any, right: Any, down: Any) -> Any:
    """The RGB at (1 + `right`, 1 + `down`) in the 4x4 pixels that start at byte `at` of a flat picture.

    Nothing is checked, and 16 bytes are read from each row: four more than its pixels have.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, offset, step, across, downward = arguments
        data, vectors = context.make_array(signature.args[0])(context, builder, array).data, _Vectors(builder)
        rows, columns = vectors.weights(downward), vectors.weights(across)
        line = colour = None
        for k in range(4):
            line = vectors.multiply_add(vectors.load(data, offset), vectors.pick(rows, [k] * 16), line)
            offset = builder.add(offset, step)
        for k in range(4):
            pixel = vectors.pick(line, [3 * k + c for c in range(4)])
            colour = vectors.multiply_add(pixel, vectors.pick(columns, [k] * 4), colour)
        channels = [builder.extract_element(colour, _INDEX(c)) for c in range(3)]
        return context.make_tuple(builder, signature.return_type, channels)

    real, whole = types.float32, types.int64
    return types.UniTuple(real, 3)(source, whole, whole, real, real), generate
