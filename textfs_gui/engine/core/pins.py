"""The terms that the user insists on, and those that the user rules out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from textfs_gui.engine.core.settings import Settings

if TYPE_CHECKING:
    import pyarrow as pa


class Term(Settings):
    """A term is its `kind` and `key`. `term` is how it was shown, which may differ between data."""

    kind: str
    key: str
    term: str = ""

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.key


def terms_in(table: pa.Table) -> tuple[Term, ...]:
    """The rows of any table with the columns kind, key and term."""
    return tuple(Term(**row) for row in table.select(["kind", "key", "term"]).to_pylist())


def _without(terms: Iterable[Term], others: Iterable[Term]) -> tuple[Term, ...]:
    unwanted = {term.identity for term in others}
    return tuple(term for term in terms if term.identity not in unwanted)


def _joined(terms: Iterable[Term], others: Iterable[Term]) -> tuple[Term, ...]:
    return tuple({term.identity: term for term in (*terms, *others)}.values())


class Pins(Settings):
    """Every change gives a new value, so undoing one is going back to the value before."""

    pinned: tuple[Term, ...] = ()
    banned: tuple[Term, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(_without(self.pinned, self.banned)) < len(self.pinned):
            raise ValueError("A term is both pinned and banned. Choose one of the two")
        return self

    def pin(self, *terms: Term) -> Pins:
        return Pins(pinned=_joined(self.pinned, terms), banned=_without(self.banned, terms))

    def ban(self, *terms: Term) -> Pins:
        return Pins(pinned=_without(self.pinned, terms), banned=_joined(self.banned, terms))

    def release(self, *terms: Term) -> Pins:
        return Pins(pinned=_without(self.pinned, terms), banned=_without(self.banned, terms))
