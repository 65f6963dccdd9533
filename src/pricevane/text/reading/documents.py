"""JSON that wraps its posts: arrays, archives, API pages and chat exports."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from pricevane.errors import InputError

Record = dict[str, Any]
MAX_RECORD_LETTERS = 1 << 28
ARRAY = re.compile(r"\A\s*(?:window\.YTD\.[\w.]+\s*=\s*)?\[(?=\s*[{\]])")
_MESSAGES = re.compile(r'"messages"\s*:\s*\[')
_BETWEEN = re.compile(r"[\s,]*")
_BLOCK = 1 << 20
_LISTS = (
    *("data", "messages", "statuses", "articles", "posts", "tweets"),
    *("results", "items", "orderedItems", "records", "list"),
)


def unwrap(value: Any) -> list[Record]:
    """The posts in a JSON value. A plain post is its own only item."""
    if isinstance(value, list):
        return [post for each in value for post in unwrap(each)]
    if not isinstance(value, dict):
        return []
    if "date_unixtime" in value:
        return _telegram(value)
    if isinstance(value.get("text"), str):
        return [value]
    for key in ("tweet", "chats", "data", *_LISTS):
        inner = value.get(key)
        listed = isinstance(inner, list) and key in _LISTS and all(isinstance(each, dict) for each in inner)
        if listed or (isinstance(inner, dict) and key in ("tweet", "chats", "data") and "id" not in value):
            return _with_users(unwrap(inner), value.get("includes"))
    return [value]


def _with_users(posts: list[Record], includes: Any) -> list[Record]:
    users = {str(user.get("id")): user for user in unwrap(includes.get("users"))} if isinstance(includes, dict) else {}
    return [{"author": users[key], **post} if (key := str(post.get("author_id"))) in users else post for post in posts]


def _telegram(message: Record) -> list[Record]:
    if message.get("type") == "service":
        return []
    text = message.get("text")
    if isinstance(text, list):
        text = "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in text)
    return [message | {"text": text}]


def read_document(stream: TextIO, name: str) -> Iterator[Record | None]:
    """Each post of a JSON document, and None for a last one that is cut off. Long lists are never held whole."""
    cursor = _Cursor(stream, name)
    try:
        if opening := ARRAY.match(cursor.text):
            cursor.at = opening.end()
            yield from cursor.items()
        elif _MESSAGES.search(cursor.text):
            while cursor.skip_past(_MESSAGES):
                yield from cursor.items()
            return
        while cursor.peek() not in ("", ";"):  # pages saved one after another
            yield from unwrap(cursor.value())
    except EOFError:
        yield None


class _Cursor:
    """A window that slides over a long text."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self.stream, self.name = stream, name
        self.text, self.at, self.lines_before = stream.read(_BLOCK), 0, 0
        self.decode = json.JSONDecoder(strict=False).raw_decode

    def extend(self) -> bool:
        if len(self.text) - self.at > MAX_RECORD_LETTERS:
            raise InputError(f"{self.name} has a JSON value of over 256 MB. Save it with one post on each line.")
        more = self.stream.read(max(_BLOCK, len(self.text) - self.at))
        if more:
            self.lines_before += self.text.count("\n", 0, self.at)
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def peek(self) -> str:
        while True:
            if gap := _BETWEEN.match(self.text, self.at):
                self.at = gap.end()
            if self.at < len(self.text) or not self.extend():
                return self.text[self.at : self.at + 1]

    def skip_past(self, pattern: re.Pattern[str]) -> bool:
        while not (found := pattern.search(self.text, self.at)):
            self.at = max(self.at, len(self.text) - 100)
            if not self.extend():
                return False
        self.at = found.end()
        return True

    def items(self) -> Iterator[Record]:
        while self.peek() != "]":
            yield from unwrap(self.value())
        self.at += 1

    def value(self) -> Any:
        while True:
            try:
                value, self.at = self.decode(self.text, self.at)
                return value
            except json.JSONDecodeError as error:
                if error.pos < len(self.text) - 8 and not error.msg.startswith("Unterminated"):
                    raise InputError(
                        f"{self.name}, line {self.lines_before + error.lineno}: the JSON is damaged ({error.msg}). "
                        "Correct that line, or export the file again."
                    ) from error
                if not self.extend():
                    raise EOFError from error
            except RecursionError as error:
                raise InputError(f"{self.name} is nested too deeply to be a list of posts.") from error
