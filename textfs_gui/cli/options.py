"""Command-line options, derived from settings classes."""

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Mapping
from enum import Enum
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from textfs_gui.engine.core.settings import Settings, trait

AnySettings = TypeVar("AnySettings", bound=Settings)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _range(text: str) -> tuple[str, str]:
    if match := re.fullmatch(r"(\d+)(?:\s*[-–,]\s*(\d+))?", text.strip()):
        return match[1], match[2] or match[1]
    raise ArgumentTypeError(f"“{text}” is not a range. Give two numbers, such as 1-2")


def _pair(text: str) -> tuple[str, str]:
    old, equals, new = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"“{text}” is not a pair. Give it as OLD=NEW")
    return old, new


def _syntax(kind: Any, name: str) -> dict[str, Any]:
    """How a type is typed. Values stay text: the settings class converts and checks them."""
    parts = get_args(kind)
    if get_origin(kind) in (Union, UnionType):
        return _syntax(next(part for part in parts if part is not NoneType), name)
    if kind is bool:
        return {"action": BooleanOptionalAction}
    if kind in (int, float):
        return {"metavar": "N" if kind is int else "X"}
    if isinstance(kind, type) and issubclass(kind, Enum):
        return {"choices": [member.value for member in kind], "metavar": "NAME"}
    if parts in ((int, ...), (float, ...)):
        return {"type": lambda text: text.split(","), "metavar": "X,Y"}
    if parts[1:] == (...,):
        return _syntax(parts[0], name) | {"action": "append"}
    if parts == (int, int):
        return {"type": _range, "metavar": "N-M"}
    if parts == (str, str):
        return {"type": _pair, "metavar": "OLD=NEW"}
    return {"metavar": name.rpartition("_")[2].upper()}


def _default(field: FieldInfo) -> str:
    value = field.default
    if value in (None, (), ""):
        return str(trait(field, "unset") or "none").lower()
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return ("," if ... in get_args(field.annotation) else "-").join(map(str, value))
    return str(value)


def add_option(group: Any, name: str, *fields: FieldInfo) -> None:
    """`fields` are the declarations of one setting in each class that has it."""
    syntax = _syntax(fields[0].annotation, name)
    defaults = {_default(field) for field in fields}
    sentences = [fields[0].description or ""]
    if "choices" in syntax:
        sentences.append(f"One of: {', '.join(syntax['choices'])}.")
    if syntax.get("action") == "append":
        sentences.append("May be repeated.")
    sentences.append(f"Default: {defaults.pop() if len(defaults) == 1 else 'depends on the method'}.")
    group.add_argument(flag(name), default=SUPPRESS, help=" ".join(sentences).replace("%", "%%"), **syntax)


def add_options(
    parser: ArgumentParser, title: str, kind: type[Settings], special: Mapping[str, Any] | None = None
) -> None:
    """`special` holds the argparse keywords of settings that are not typed as they are kept."""
    group = parser.add_argument_group(title)
    for name, field in kind.model_fields.items():
        if special and name in special:
            group.add_argument(flag(name), default=SUPPRESS, **special[name])
        else:
            add_option(group, name, field)


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of these settings that the user typed."""
    return {name: getattr(arguments, name) for name in names if hasattr(arguments, name)}


def settings_from(arguments: Namespace, kind: type[AnySettings], **loaded: Any) -> AnySettings:
    return kind.checked(**(given(arguments, kind.model_fields) | loaded))


def idle_notes(*settings: Settings) -> list[str]:
    """A line for each option that was typed but changes nothing."""
    return [
        f"{flag(name)} has no effect with these options."
        for each in settings
        for name in sorted(each.model_fields_set)
        if not each.applies(name)
    ]
