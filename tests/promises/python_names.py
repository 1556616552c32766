"""Describes the public Python names, as JSON when run as a script.

It imports nothing from the tests, so that another checkout's interpreter can run it.
Its arguments are further folders in which to look for libraries.
"""

import ast
import dataclasses
import importlib
import inspect
import json
import sys
import typing
from pathlib import Path

PACKAGES = (
    "turnfold_ai",
    "turnfold_ai.openspiel",
    "turnfold_ai.pettingzoo",
    "turnfold_client",
    "turnfold_engine",
)
# Callers use these results' methods, although the results' classes have no public name.
METHODS_WITH_PUBLIC_RESULTS = ("play_match",)
PROTOCOL_METHODS = {
    *("__iter__", "__next__", "__enter__", "__exit__"),
    *("__aiter__", "__anext__", "__aenter__", "__aexit__"),
}


def public_names():
    names = {}
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            value = getattr(package, name)
            module = value.__module__ if callable(value) else _imported_from(package, name)
            names[f"{package.__name__}.{name}"] = {"module": module, **describe(value)}
    return names


def describe(value):
    if inspect.isclass(value):
        return {**_describe_instances(value), "parameters": _parameters(value)}
    if inspect.isroutine(value):
        return {"kind": _function_kind(value), "parameters": _parameters(value)}
    if inspect.isdatadescriptor(value) or inspect.ismethoddescriptor(value):
        return {"kind": "attribute"}
    return {"kind": "attribute", "value": repr(value)}


def _describe_instances(cls):
    own_classes = [base for base in cls.__mro__ if not _is_standard(base)]
    definitions = [_definition(base) for base in own_classes]
    declared = {name for definition in definitions for name in _attributes(definition)}
    defined = {name for base in own_classes for name in vars(base)}
    return {
        "kind": "class",
        "bases": [base.__name__ for base in cls.__mro__[:-1] if _is_standard(base)],
        "members": {name: _describe_member(cls, name) for name in _public(declared | defined)},
        "abstract": _public(_abstract_members(cls, definitions)),
        "fields": _field_names(cls),
    }


def _describe_member(cls, name):
    member = inspect.getattr_static(cls, name, None)
    if not hasattr(cls, name) or type(member).__name__ == "cached_property":
        return {"kind": "attribute"}
    described = describe(getattr(cls, name))
    if name in METHODS_WITH_PUBLIC_RESULTS:
        described["result"] = _describe_instances(typing.get_type_hints(member)["return"])
    return described


def _abstract_members(cls, definitions):
    """What a subclass must supply. A compiled class cannot be an ABC, so its methods raise."""
    abstract = {
        method.name
        for definition in definitions
        for method in definition.body
        if isinstance(method, ast.FunctionDef)
        and ast.unparse(method.body[-1]).startswith("raise NotImplementedError")
    }
    if inspect.isabstract(cls):
        annotated = {name for base in cls.__mro__ for name in inspect.get_annotations(base)}
        abstract |= cls.__abstractmethods__ | {n for n in annotated if not hasattr(cls, n)}
    return abstract


def _field_names(cls):
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    return _public(field.name for field in fields)


def _function_kind(function):
    if inspect.iscoroutinefunction(function):
        return "coroutine function"
    if inspect.isasyncgenfunction(function):
        return "async generator function"
    return "generator function" if inspect.isgeneratorfunction(function) else "function"


def _parameters(function):
    """Each as "NAME KIND", and then its default if it has one."""
    if inspect.isclass(function) and function.__init__ is Exception.__init__:
        return ["args var_positional"]
    return [
        f"{parameter.name} {parameter.kind.name.lower()}"
        + ("" if parameter.default is parameter.empty else f" {parameter.default!r}")
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self" and not parameter.name.startswith("_")
    ]


def _attributes(definition):
    """Those annotated in the class's body, or assigned to self."""
    for node in definition.body:
        if isinstance(node, ast.AnnAssign):
            yield node.target.id
    for node in ast.walk(definition):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                yield node.attr


def _imported_from(package, name):
    return next(
        node.module
        for node in ast.walk(_source(package))
        if isinstance(node, ast.ImportFrom) and name in [alias.name for alias in node.names]
    )


def _definition(cls):
    return next(
        node
        for node in ast.walk(_source(sys.modules[cls.__module__]))
        if isinstance(node, ast.ClassDef) and node.name == cls.__name__
    )


def _source(module):
    """inspect.getsource gives up on a compiled module, whose __file__ may even be wrong."""
    top, *below = module.__name__.split(".")
    file = Path(sys.modules[top].__file__)
    if below:
        path = file.parent.joinpath(*below)
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return ast.parse(file.read_text())


def _is_standard(cls):
    return cls.__module__.partition(".")[0] in sys.stdlib_module_names


def _public(names):
    return sorted(name for name in names if name in PROTOCOL_METHODS or not name.startswith("_"))


if __name__ == "__main__":
    sys.path += sys.argv[1:]
    json.dump(public_names(), sys.stdout)
