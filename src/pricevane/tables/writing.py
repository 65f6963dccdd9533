"""The one table writer."""

import errno
import os
import secrets
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

import polars as pl
import polars.selectors as cs

from pricevane.errors import InputError
from pricevane.tables.sheets import open_workbook, write_sheet
from pricevane.tables.text import as_text, tidy

FORMATS = (".csv", ".parquet", ".json", ".xlsx")
# Leading apostrophes are included so that taking one off, as the reader does, always restores the text.
FORMULA_START = r"'*\s*[=+\-@]"
_HARMLESS = r"^\s*(-+|[+-]?[\d.,]+([eE][+-]?\d+)?\s*%?)\s*$"
_BATCH_ROWS = 100_000


def check_destination(out: str | os.PathLike[str]) -> None:
    """Refuse a place that `write_table` could not write to."""
    if out == "-":
        return
    check_path(out)
    if Path(out).suffix.lower() not in FORMATS:
        raise InputError(f"{out}: the name must end in one of {', '.join(FORMATS)}, or be - for standard output.")


def check_path(path: str | os.PathLike[str]) -> None:
    """Refuse a path where no file of any format could be written."""
    target = Path(path).expanduser()
    try:
        if target.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if not target.parent.is_dir():
            raise InputError(f"{path}: the folder {target.parent} does not exist. Create it, or choose another.")
    except OSError as error:
        raise _unwritable(path, error) from error
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"{path}: the folder {target.parent} cannot be written to. Choose another.")
    if os.name == "nt" and target.is_file():  # Windows replaces no file that Excel holds
        try:
            target.open("r+b").close()
        except OSError as error:
            raise InputError(
                f"{path} is open in another program, such as Excel, or is read-only. It is unchanged. "
                "Close it and try again, or give another name."
            ) from error


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` only if the block succeeds."""
    check_path(path)
    target = Path(path).expanduser().resolve()  # a link keeps pointing at the new content
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not an ordinary file. Give the name of a file to write.")
    temporary = target.with_name(f".{secrets.token_hex(6)}.tmp{target.suffix}")
    with _ctrl_c_raises():
        try:
            temporary.touch()
            if target.exists():
                temporary.chmod(target.stat().st_mode | 0o200)  # a private file stays private
            yield temporary
            temporary.replace(target)
        except OSError as error:
            raise _unwritable(path, error) from error
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def _ctrl_c_raises() -> Iterator[None]:
    """Where Ctrl-C ends the process at once, as in a command, it would leave the temporary file behind."""
    if signal.getsignal(signal.SIGINT) is not signal.SIG_DFL or threading.current_thread() != threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def write_table(frame: pl.DataFrame, out: str | os.PathLike[str]) -> None:
    """Write a .csv, .parquet, .json or .xlsx file, whole or not at all. `-` is CSV on standard output."""
    check_destination(out)
    if out == "-":
        _print_csv(frame)
        return
    suffix = Path(out).suffix.lower()
    if suffix == ".csv":
        _write_csv(frame, out)
        return
    # Through memory, because polars reports a full disk in these formats as an error of its own.
    content = BytesIO()
    if suffix == ".xlsx":
        with open_workbook(content) as book:
            write_sheet(book, frame, str(out))
    else:
        (frame.write_json if suffix == ".json" else frame.write_parquet)(content)
    with atomic_path(out) as temporary:
        temporary.write_bytes(content.getbuffer())


def _write_csv(frame: pl.DataFrame, out: str | os.PathLike[str]) -> None:
    """Excel reads UTF-8 only after a byte order mark. Some programs stumble on one, so plain ASCII goes without."""
    texts = _distinct_texts(frame)
    is_ascii = "".join(frame.columns).isascii() and all(
        (each.str.len_bytes() == each.str.len_chars()).all() for each in texts
    )
    with atomic_path(out) as temporary, temporary.open("wb") as file:
        for number, batch in enumerate(_batches(_without_formulas(frame, texts))):
            batch.write_csv(file, include_header=number == 0, include_bom=number == 0 and not is_ascii)


def _batches(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """At least one, for the header. Ctrl-C is heard between them."""
    return frame.iter_slices(_BATCH_ROWS) if frame.height else iter([frame])


def _distinct_texts(frame: pl.DataFrame) -> list[pl.Series]:
    distinct = frame.select(cs.by_dtype(pl.String, pl.Categorical, pl.Enum).unique().cast(pl.String).implode())
    return [each[0].alias(each.name) for each in distinct]


def _unwritable(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(
        f"{path} could not be written: {error.strerror or error}. "
        "Check that the disk has room and that no other program has the file open."
    )


def _without_formulas(frame: pl.DataFrame, distinct: list[pl.Series]) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run."""

    def escapes(texts: pl.Series) -> dict[str, str]:
        risky = texts.filter(texts.str.contains(f"^{FORMULA_START}") & ~texts.str.contains(_HARMLESS))
        return {text: f"'{text}" for text in risky}

    changes = {each.name: escapes(each) for each in distinct}
    frame = frame.with_columns(cs.by_name(name).cast(pl.String).replace(to) for name, to in changes.items() if to)
    return frame.rename(escapes(pl.Series(frame.columns, dtype=pl.String)))


def _print_csv(frame: pl.DataFrame) -> None:
    frame = _without_formulas(frame, _distinct_texts(frame))
    binary = getattr(sys.stdout, "buffer", None)  # UTF-8, whatever the console's code page
    try:
        sys.stdout.flush()
        for number, batch in enumerate(_batches(frame)):
            text = batch.write_csv(include_header=number == 0)
            binary.write(text.encode()) if binary else sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
            raise _unwritable("Standard output", error) from error


def as_written(cells: pl.Series) -> pl.Expr:
    """Text from a table that `write_table` made: null if blank, and without the apostrophe before a formula."""
    return tidy(pl.lit(as_text(cells))).str.replace(f"^'+({FORMULA_START})", "$1").replace("", None).alias(cells.name)
