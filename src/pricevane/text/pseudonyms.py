"""Hashes that stand for authors and texts in every table that leaves the program."""

import os
from hashlib import blake2b

import polars as pl

# A handle is the same account however it is typed.
ACCOUNT = pl.col("author").str.normalize("NFKC").str.to_lowercase().str.strip_chars("@. ").replace("", None)


def salt() -> bytes:
    """The key made from the user's secret, without which anyone could check a guessed handle against its hash."""
    secret = os.environ.get("PRICEVANE_SALT")
    return blake2b(secret.encode(errors="replace")).digest() if secret else b""


def pseudonyms(handles: pl.Series, key: bytes) -> pl.Series:
    return hashed(handles.to_frame("author").select(ACCOUNT).to_series(), key).alias(handles.name)


def hashed(texts: pl.Series, key: bytes = b"") -> pl.Series:
    """Sixteen hexadecimal digits that are the same on every machine and in every version."""
    digests = [each and blake2b(each.encode(), digest_size=8, key=key).hexdigest() for each in texts.to_list()]
    return pl.Series(texts.name, digests, dtype=pl.String)
