"""The exception that cavegen raises for a user's mistake, and the checks that most often raise it."""

from collections.abc import Collection, Iterable
from typing import SupportsIndex, TypeGuard


class CavegenError(ValueError):
    """Something that the user can put right. The message names the cause and the cure."""


class ReadOnlyError(CavegenError, AttributeError):
    """An attempt to change what cannot be changed."""


class UnluckyError(CavegenError):
    """A stage could not keep a guarantee on this rock. Other rock might do, so making a cave tries again."""


def unknown(kind: str, name: object, known: Collection[str]) -> CavegenError:
    """The error for a name that is not among `known`, with the likeliest correction."""
    import difflib

    close = difflib.get_close_matches(str(name).lower(), known, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return CavegenError(f"Unknown {kind} {name!r}.{guess} Choose from: {', '.join(known)}.")


def check_choice(kind: str, name: object, known: Collection[str]) -> None:
    """Refuse a name that is not among `known`."""
    if not isinstance(name, str) or name not in known:
        raise unknown(kind, name, known)


def check_kind(name: str, value: object, kind: type | tuple[type, ...], wanted: str) -> None:
    """Refuse a value of another type. `wanted` says in words what it should be."""
    if not isinstance(value, kind):
        raise CavegenError(f"{name} must be {wanted}, not {value!r}.")


def check_callable(name: str, value: object) -> None:
    """Refuse anything but a function, or None."""
    if value is not None and not callable(value):
        raise CavegenError(f"{name} must be a function, not {value!r}.")


def as_names(name: str, given: object) -> tuple[str, ...]:
    """One name, or several."""
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(each, str) for each in names):
        raise CavegenError(f"{name} takes a name or a list of names, not {given!r}.")
    return names


def is_whole(value: object) -> TypeGuard[SupportsIndex]:
    """Whether it is a whole number of any type. Every numpy array claims to be one, and so do True and False."""
    if hasattr(value, "dtype"):
        return value.dtype.kind in "iu" and not getattr(value, "ndim", 0)
    return hasattr(value, "__index__") and not isinstance(value, bool)


def check_whole(name: str, value: object, low: int, high: int) -> None:
    """Refuse anything but a whole number from `low` to `high`."""
    if not (type(value) is int or is_whole(value)) or not low <= value.__index__() <= high:
        raise CavegenError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def check_number(name: str, value: object, low: float, high: float) -> None:
    """Refuse anything but a number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise CavegenError(f"{name} must be a number from {low:,} to {high:,}, not {value!r}.")
