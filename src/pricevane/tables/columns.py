"""Finding columns by the names that publishers give them."""

import re
from collections.abc import Iterable, Mapping

from pricevane.errors import InputError, keyword
from pricevane.tables.table import Table
from pricevane.tables.text import listed, quoted, tidy_header, words


def _key(name: str) -> str:
    if name.startswith("#") and len(name) > 1:
        tag, *attributes = name.lower().replace(" ", "").split("+")
        return "+".join([tag, *sorted(attributes)])
    return "".join(words(name))


class Synonyms:
    """Roles and their headers or HXL tags, the surest first. Case, accents, spaces and punctuation do not count."""

    def __init__(self, names: Mapping[str, Iterable[str]]) -> None:
        self._roles: dict[str, tuple[str, int]] = {}
        for role, synonyms in names.items():
            for rank, synonym in enumerate(synonyms):
                self._roles.setdefault(_key(synonym), (role, rank))

    def match(self, header: str, tag: str = "") -> tuple[str, int] | None:
        """The header's role and its rank among that role's names. A remark in brackets may follow the name."""
        bare = re.sub(r"[(\[].*", "", header)
        for name in (header.lstrip("#"), tag, bare):
            if found := self._roles.get(_key(name)):
                return found
        return None

    def knows(self, header: str) -> bool:
        return self.match(header) is not None

    def candidates(self, table: Table) -> dict[str, list[int]]:
        """The columns that could have each role, the likeliest first."""
        matches = [self.match(*each) for each in zip(table.header.names, table.header.tags, strict=True)]
        roles: dict[str, list[int]] = {}
        for (role, _), index in sorted((found, index) for index, found in enumerate(matches) if found):
            roles.setdefault(role, []).append(index)
        return roles

    def find(self, table: Table, role: str, chosen: str | None = None) -> int:
        """The column with a role that the table must have, or the one that the user chose for it."""
        if chosen is not None:
            return find_header(table, chosen)
        if found := self.candidates(table).get(role):
            return found[0]
        raise InputError(
            f"{table.name} has no {role} column among {listed(table.header.names)}. "
            f"Name it with {keyword(column={role: 'HEADER'})}."
        )


def find_header(table: Table, header: str) -> int:
    """The column with this header: spelled exactly so, or else nearly."""
    names = table.header.names
    found = [index for index, name in enumerate(names) if name == tidy_header(header)]
    found = found or [index for index, name in enumerate(names) if _key(name) == _key(tidy_header(header)) != ""]
    # "Modal" is enough for "Modal Price", if nothing else has the word.
    found = found or [index for index, name in enumerate(names) if set() < set(words(header)) <= set(words(name))]
    if len(found) != 1:
        problem = "several columns" if found else "no column"
        raise InputError(f"{table.name} has {problem} named {quoted(header)}. Its columns are {listed(names, 30)}.")
    return found[0]
