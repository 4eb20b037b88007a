"""The z-buffer's innermost step, on eight samples at once.

Most spans are a few samples long, and the compiler would give those to its scalar loop.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8


@intrinsic
def write_nearer(
    _: Any, nearness: Any, face: Any, at: Any, count: Any, value: Any, step: Any, name: Any
) -> Any:
    """From the flat index `at` on, write `value + i * step` and `name` where that is nearer, for `i < count`.

    All `LANES` samples are touched, so the arrays' memory must go on for that many past their end.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        at, count, value, step, name = arguments[2:]
        floats, ints = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)

        def spread(scalar: Any, kind: Any) -> Any:
            first = builder.insert_element(kind(ir.Undefined), scalar, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ints([0] * LANES))

        rises = builder.fmul(floats([float(i) for i in range(LANES)]), spread(step, floats))
        here = builder.fadd(spread(value, floats), rises)
        places = []
        for i, kind in enumerate((floats, ints)):
            data = context.make_array(signature.args[i])(context, builder, arguments[i]).data
            places.append(builder.bitcast(builder.gep(data, [at]), kind.as_pointer()))
        held = [builder.load(place, align=4) for place in places]
        inside = builder.icmp_signed("<", ints(list(range(LANES))), spread(count, ints))
        wins = builder.and_(inside, builder.fcmp_ordered(">", here, held[0]))
        for place, new, old in zip(places, (here, spread(name, ints)), held, strict=True):
            builder.store(builder.select(wins, new, old), place, align=4)
        return context.get_dummy_value()

    scalars = (types.int64, types.int32, types.float32, types.float32, types.int32)
    return types.void(nearness, face, *scalars), generate
