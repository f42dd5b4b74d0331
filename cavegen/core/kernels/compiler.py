"""Compiles kernels with numba, and keeps them in its cache. Importing this takes longer than a small job does.

Numba has no public way to load a function from its cache without compiling it, or to call one without compiling it.
This module reaches in for both, which is why the project bounds numba's version. Only one thread at a time may use it.
"""

import hashlib
import inspect
import sys
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba.core import types
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.core.types.misc import CPointer
from numba.extending import intrinsic, overload, register_jitable

from cavegen.core.kernels import listing, words
from cavegen.core.kernels.listing import Function, Signature

# Without reference counts, passing arrays between kernels is free; the price is that they cannot allocate.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_registered: set[Function] = set()

if numba.config.DISABLE_JIT:
    raise ModuleNotFoundError("numba is switched off")


def _emit_popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _emit_lowest_bit(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), emit


def _emit_pointer(typing_context: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return (CPointer(array.dtype)(array), emit) if (array.ndim, array.layout) == (1, "C") else None


def _emit_unpack_word(typing_context: Any, word: Any, cells: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(context.get_data_type(cells.dtype), 64)
        bits = builder.zext(builder.bitcast(args[0], ir.VectorType(ir.IntType(1), 64)), vector)
        target = builder.gep(context.make_array(cells)(context, builder, args[1]).data, [args[2]])
        builder.store(bits, builder.bitcast(target, vector.as_pointer()), align=1)

    return types.void(types.uint64, cells, types.int64), emit


def _emit_add_four(typing_context: Any, target: Any, place: Any, base: Any, offsets: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), 4)
        to, source = (builder.bitcast(builder.gep(args[at], [args[at + 1]]), vector.as_pointer()) for at in (0, 3))
        bases = builder.insert_element(vector(None), args[2], vector.element(0))
        bases = builder.shuffle_vector(bases, bases, vector(None))
        builder.store(builder.add(bases, builder.load(source, align=4)), to, align=4)

    return types.void(target, types.int64, types.uint32, offsets, types.int64), emit


def _unpack_rows(words: Any, stride: int, cells: Any, width: int, flip: int) -> None:
    """A word's 64 cells are written at once. Those past the end of a row are written again with the next row."""
    rows, flipped = len(words) // stride, numba.uint64(-flip)
    for row in range(rows):
        for column in range(width + 63 >> 6):
            word = words[row * stride + column] ^ flipped if column < stride else numba.uint64(0)
            start = row * width + 64 * column
            if start + 64 <= rows * width:
                _unpack_word(word, cells, start)
            else:
                for bit in range(rows * width - start):
                    cells[start + bit] = word >> numba.uint64(bit) & numba.uint64(1)


_popcount, _lowest_bit = intrinsic(_emit_popcount), intrinsic(_emit_lowest_bit)
_pointer, _unpack_word = intrinsic(_emit_pointer), intrinsic(_emit_unpack_word)
_add_four = intrinsic(_emit_add_four)
_inlined = {"strict": False, "jit_options": {**_OPTIONS, "forceinline": True}}
overload(words.popcount, **_inlined)(lambda word: lambda word: _popcount(word))
overload(words.lowest_bit, **_inlined)(lambda word: lambda word: _lowest_bit(word))
overload(words.unchecked, **_inlined)(lambda array: lambda array: _pointer(array))
overload(words.add_four, **_inlined)(lambda *arguments: lambda *arguments: _add_four(*arguments))
overload(words.is_compiled, **_inlined)(lambda: lambda: True)
# Unsigned, so that no test for a negative index stands in the way of vector instructions.
overload(words.lanes, **_inlined)(lambda count: lambda count: range(numba.uint64(max(count, 0))))
overload(words.unpack_rows, strict=False, jit_options=_OPTIONS)(lambda words, stride, cells, width, flip: _unpack_rows)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache that is only a saving: damaged, it is started afresh, and unwritable, it is left alone."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba's own method first imports all that it could ever compile, which takes longer than most jobs.
            rtsys.initialize(context)
            found = self._load_overload(signature, context)
            # Two processes that save at once can give one file's name to code for different types.
            return found if found is not None and found.signature.args == tuple(signature) else None
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


class Compiled:
    """The compiled versions of one kernel, one for each signature. They release the GIL.

    `call` runs the version that fits its arguments. If there is none it returns `NotImplemented`, and never compiles.
    """

    def __init__(self, function: Function) -> None:
        family = listing.family_of(function)
        for member in family - _registered:
            register_jitable(**_OPTIONS, **listing.options[member])(member)
            _registered.add(member)
        self.call: Any = numba.njit(nogil=True, **_OPTIONS)(function)
        self.call._compile_for_args = lambda *arguments: lambda *arguments: NotImplemented
        self._cache = _cache_of(function, family)

    def load(self, signature: Signature) -> Function | None:
        """The version for a signature, if this process or the cache has it."""
        if signature not in self.call.overloads:
            if (found := self._cache.load_overload(signature, self.call.targetctx)) is None:
                return None
            self.call.add_overload(found)
        version: Function = self.call.overloads[signature].entry_point
        return version

    def compile(self, signature: Signature) -> Function:
        """Compile the version for a signature, and save it."""
        version: Function = self.call.compile(signature)
        self._cache.save_overload(signature, self.call.overloads[signature])
        return version


def signature_of(arguments: tuple[Any, ...]) -> Signature:
    """The types of a call's arguments."""
    return tuple(map(numba.typeof, arguments))


def cache_folder() -> Path | None:
    """A folder that the processes which share a cache have in common. None if no cache can be written."""
    folder = _cache_of(cache_folder, set()).cache_path
    return Path(folder) if folder else None


def _cache_of(function: Function, family: set[Function]) -> Any:
    code, name = function.__code__, function.__name__
    try:
        if getattr(sys, "frozen", False):
            # There are no sources, and numba watches the program's file. It heeds NUMBA_CACHE_DIR only for a file
            # that exists, and otherwise uses the user's own cache only for one that does not.
            code = code.replace(co_filename=sys.executable + ("" if numba.config.CACHE_DIR else ".kernels"))
            name = f"{function.__module__}.{name}"
        else:
            # numba watches only the entry point's file, so the name carries a hash of the callees' files too.
            sources = sorted({inspect.getfile(member) for member in family} | {words.__file__, __file__})
            name += "_" + hashlib.sha256(b"".join(Path(source).read_bytes() for source in sources)).hexdigest()[:12]
        label = FunctionType(code, function.__globals__)
        label.__qualname__ = name
        return _ForgivingCache(label)
    except (RuntimeError, OSError):  # no folder can hold a cache, or there are no sources to tell a stale one by
        return NullCache()
