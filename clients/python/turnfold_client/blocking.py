"""Makes plain methods of coroutines that never suspend, with no thread and no event loop."""

import inspect
import sys
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
WrapperT = TypeVar("WrapperT")


class Facade:
    """Its methods are those of `_inner`, an object over a blocking transport."""

    _inner: Any

    def __init_subclass__(cls) -> None:
        # For help() and pickle, which would otherwise look for each method in the inner class.
        for name, member in vars(cls).items():
            if inspect.isfunction(member) and hasattr(member, "__wrapped__"):
                member.__module__, member.__qualname__ = cls.__module__, f"{cls.__name__}.{name}"


def run(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    coroutine.close()
    raise RuntimeError("a blocking call awaited something other than a blocking transport")


def blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Facade, P], T]:
    @wraps(method)
    def call(self: Facade, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run(method(self._inner, *args, **kwargs))

    return call


def iterate(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    step = _first_step(items)
    try:
        while True:
            yield run(step)
            step = items.__anext__()
    except StopAsyncIteration:
        return
    finally:
        run(items.aclose())


def wrapped_in(
    wrapper: Callable[[T], WrapperT], method: Callable[Concatenate[Any, P], T]
) -> Callable[Concatenate[Facade, P], WrapperT]:
    """For a plain method whose result needs a facade of its own."""

    @wraps(method)
    def call(self: Facade, /, *args: P.args, **kwargs: P.kwargs) -> WrapperT:
        return wrapper(method(self._inner, *args, **kwargs))

    _declare_result(call, wrapper)
    return call


def _first_step(items: AsyncGenerator[T, None]) -> Coroutine[Any, Any, T]:
    """Hidden from any event loop in this thread, which would close the generator as it ends."""
    hooks = sys.get_asyncgen_hooks()
    try:
        sys.set_asyncgen_hooks(None, None)
        return items.__anext__()
    finally:
        sys.set_asyncgen_hooks(*hooks)


def _declare_result(function: Any, result_type: object) -> None:
    function.__signature__ = inspect.signature(function).replace(return_annotation=result_type)
    function.__annotations__ = function.__annotations__ | {"return": result_type}
