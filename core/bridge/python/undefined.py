"""Lists and dicts that hold an undefined value, and stop the plugin that reads it."""

from typing import Any, Iterator, List, Tuple

from shevek import core


class Read(Exception):
    """A plugin has read an undefined value."""

    def __init__(self, missing: Any) -> None:
        super().__init__("an argument holds an undefined value")
        self.missing = missing


def _checked(item: Any) -> Any:
    if isinstance(item, core.Missing):
        raise Read(item)
    return item


class GuardedDict(dict):
    def __getitem__(self, key: Any) -> Any:
        return _checked(super().__getitem__(key))

    def __iter__(self) -> Iterator[Any]:  # with this, dict() and update() ask for each item
        return super().__iter__()

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def get(self, key: Any, default: Any = None) -> Any:
        return _checked(super().get(key, default))

    def pop(self, *args: Any) -> Any:
        return _checked(super().pop(*args))

    def copy(self) -> "GuardedDict":
        return GuardedDict(super().items())

    def items(self) -> List[Tuple[Any, Any]]:  # type: ignore[override]
        return [(key, self[key]) for key in self]

    def values(self) -> List[Any]:  # type: ignore[override]
        return [self[key] for key in self]


class GuardedList(list):
    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return GuardedList(found) if isinstance(index, slice) else _checked(found)

    def __iter__(self) -> Iterator[Any]:
        return map(_checked, super().__iter__())

    def __repr__(self) -> str:
        return repr([item for item in self])

    def pop(self, *args: Any) -> Any:
        return _checked(super().pop(*args))


def guarded(data: Any) -> Any:
    """Returns data with a guard on each container that holds an undefined value."""
    if type(data) is dict:
        entries = {key: guarded(item) for key, item in data.items()}
        return GuardedDict(entries) if _any_missing(list(entries.values())) else entries
    if type(data) is list:
        items = [guarded(item) for item in data]
        return GuardedList(items) if _any_missing(items) else items
    return data


def _any_missing(items: List[Any]) -> bool:
    return any(isinstance(item, core.Missing) for item in items)


def unguarded(data: Any) -> Any:
    """Returns the content of a container that a plugin has passed on unread."""
    if isinstance(data, GuardedDict):
        return dict(dict.items(data))
    if isinstance(data, GuardedList):
        return list.copy(data)
    return data
