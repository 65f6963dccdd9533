"""pricevane.news and pricevane.train_news"""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any, TypedDict, Unpack

import polars as pl

from pricevane.api.options import TextOptions, among, as_date, as_start, check_names
from pricevane.articles.classifier import Classifier, Features, cross_validate
from pricevane.articles.labels import read_labels
from pricevane.articles.lexicon import Lexicon
from pricevane.articles.reader import Reader, Reading
from pricevane.articles.scoring import Scores, Training
from pricevane.errors import InputError, require_choice
from pricevane.parallel.mapping import parallel_map, parallel_stream
from pricevane.parallel.scheduling import uses_scheduler
from pricevane.tables.columns import Synonyms
from pricevane.tables.numbers import parse_numbers
from pricevane.tables.reading import read_table
from pricevane.tables.sources import refuse_overwriting
from pricevane.tables.text import quoted
from pricevane.tables.writing import atomic_path, check_path
from pricevane.text.languages import PackFiles, pack_sources, packs_from
from pricevane.text.reading import TextData, read_texts

TABLES = ("articles", "sentences", "baskets", "idf")
PART_BYTES = 3_000_000  # of text, so that a worker's arrays stay small
_WORDED = pl.col("title", "text").str.contains(r"\w")
log = logging.getLogger(__name__)


class ScoreOptions(TypedDict, total=False):
    """How articles are scored."""

    pack: PackFiles
    classifier: str | os.PathLike[str] | None
    damping: float
    idf: Any
    idf_start: date | str | None
    idf_end: date | str | None


class NewsOptions(TextOptions, ScoreOptions, total=False):
    """Everything that a function of articles takes."""


@uses_scheduler
def news(
    data: TextData,
    *,
    explain: bool = False,
    table: str | None = None,
    scheduler: str | None = None,
    **options: Unpack[NewsOptions],
) -> pl.DataFrame:
    """Each article's baskets, the direction of the prices it speaks of, and its inflation sentiment in (0, 1).

    `explain`, or `table="sentences"`, gives each sentence's part in the score instead. `table="baskets"` gives a
    sentiment for each basket of each article, copies left out, and `table="idf"` the weight of each direction word.
    """
    table = table or ("sentences" if explain else "articles")
    require_choice("--table", table, ("sentences",) if explain else TABLES)
    scores = score_articles(data, options, need_time=False, sentences="all" if table == "sentences" else "none")
    if table == "sentences":
        return scores.sentence_table().drop("article")
    if table == "baskets":
        return scores.by_basket().drop("article").cast({"basket": pl.String})
    if table == "idf":
        used = scores.idf.filter(pl.col("word").is_in(scores.statements["word"].unique().cast(pl.Int64).implode()))
        return used.with_columns(word=pl.Series(scores.words).gather(used["word"])).sort("idf", "word")
    return scores.article_table()


def train_news(
    labels: TextData,
    save: str | os.PathLike[str],
    *,
    pack: PackFiles = None,
    column: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Learn baskets, direction or both from labelled articles, and save a JSON file for `news(classifier=...)`.

    Returns each label's cross-validated F1, beside that of the word lists alone.
    """
    check_path(save)
    refuse_overwriting("--save", save, [labels])
    if Path(save).suffix.lower() != ".json":
        raise InputError(f'--save is "{save}". A classifier is saved as JSON: give a name that ends in .json.')
    texts, truth = read_labels(labels, column or {}, sheet, encoding)
    reader = Reader(_lexicon(pack_sources(pack)), 0.8)
    features = Features.join(parallel_map(reader.features, list(_parts(texts)), "Reading"))
    log.info("Learning %s from %s articles.", ", ".join(truth.columns), f"{texts.height:,}")
    scores = cross_validate(features, truth)
    with atomic_path(save) as path:
        path.write_text(Classifier.train(features, truth).to_json(), "utf-8")
    return scores


def score_articles(
    data: TextData, options: NewsOptions, *, need_time: bool = True, sentences: str = "none", as_of: date | None = None
) -> Scores:
    """Stream the articles, keeping only a few numbers of each, and the text of the `sentences` asked for."""
    given: Mapping[str, Any] = options
    check_names(given, NewsOptions)
    lexicon = _lexicon(pack_sources(given.get("pack")))
    damping = given.get("damping", 0.8)
    if not isinstance(damping, int | float) or not 0 < damping <= 1:
        raise InputError(f"--damping is {damping!r}. Give a number above 0 and at most 1, such as 0.8.")
    start, end = as_start("--idf-start", given.get("idf_start")), as_date("--idf-end", given.get("idf_end"))
    if start and end and start > end:
        raise InputError(f"--idf-start is {start}, after --idf-end, {end}. Swap them.")
    training = Training(start, end, _given_idf(given.get("idf"), lexicon))
    reader = Reader(lexicon, float(damping), _load_classifier(given.get("classifier")), sentences)
    parts = _known_parts(read_texts(data, need_time=need_time, **among(given, TextOptions)), as_of)
    readings = list(parallel_stream(reader, parts, "Scoring", wave=16))
    if not readings:
        raise InputError(f"No article is dated {as_of} or earlier. Give a later --as-of." if as_of else "No articles.")
    scores = Scores.of(Reading.join(readings), lexicon.words, training)
    _tell(scores)
    return scores


@lru_cache(maxsize=4)
def _lexicon(sources: tuple[tuple[str, str], ...]) -> Lexicon:
    packs = packs_from(sources)
    # Whatever `quotes` knows as a commodity is food, unless a pack's news lists say otherwise.
    foods = [name for each in packs.values() for names in each.get("commodities", {}).values() for name in names]
    sections = [(f'The "{code}" pack\'s [news]', each.get("news", {})) for code, each in packs.items()]
    return Lexicon.build([("[commodities]", {"baskets": {"food": {"goods": foods}}}), *sections])


def _parts(batch: pl.DataFrame) -> Iterator[pl.DataFrame]:
    size = pl.sum_horizontal(pl.col("title", "text").str.len_bytes().cast(pl.Int64), 40)
    start = 0
    for length in batch.select((size.cum_sum() // PART_BYTES).rle().struct["len"]).to_series():
        yield batch.slice(start, length)
        start += length


def _known_parts(batches: Iterable[pl.DataFrame], as_of: date | None) -> Iterator[pl.DataFrame]:
    for batch in batches:
        if 0 < batch["time"].null_count() < batch.height:  # in a dated file, no date and no word is a blank line
            batch = batch.filter(pl.col("time").is_not_null() | pl.any_horizontal(_WORDED))
        yield from _parts(batch.filter(pl.col("time").dt.date() <= as_of) if as_of else batch)


def _load_classifier(path: str | os.PathLike[str] | None) -> Classifier | None:
    if path is None:
        return None
    try:
        return Classifier.from_json(Path(path).expanduser().read_bytes(), Path(path).name)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the name given to --classifier.") from error


def _given_idf(source: Any, lexicon: Lexicon) -> dict[int, float]:
    """From a mapping, or a table of `word` and `idf`."""
    name = "--idf"
    if source is not None and not isinstance(source, Mapping):
        columns = Synonyms({"word": ["word"], "idf": ["idf"]})
        table = read_table(source, columns)
        name, found = table.name, columns.candidates(table)
        if len(found) < 2:
            raise InputError(f"{name} needs the columns word and idf, as `news --table idf` writes them.")
        cells = table.collect()
        values = parse_numbers(cells[str(found["idf"][0])], name=name, separator=table.separator)["value"]
        source = {word: value for word, value in zip(cells[str(found["word"][0])], values, strict=True) if word}
    numbers = {word: number for number, word in enumerate(lexicon.words)}
    for word, value in (source or {}).items():
        if word not in numbers:
            raise InputError(f"{name}: {quoted(word)} is not a listed word. Spell it as `news --table idf` does.")
        if not isinstance(value, int | float) or not math.isfinite(value) or not 0 <= value <= 100:
            raise InputError(f"{name}: the IDF of {quoted(word)} is {value!r}. Give a number from 0 to 100.")
    return {numbers[word]: value for word, value in (source or {}).items()}


def _tell(scores: Scores) -> None:
    articles = scores.articles
    copies = (articles["original"] != articles["article"]).sum()
    start, end = scores.idf.select("start", "end").row(0)
    source = f"IDF is from {start:%Y-%m} to {end:%Y-%m}" if start else "no dated article sets the IDF"
    log.info("Scored %s articles, of which %s are copies; %s.", f"{articles.height:,}", f"{copies:,}", source)
    if 0 < (undated := articles["date"].null_count()) < articles.height:
        log.warning("%s articles have no readable date. They are scored, with an empty date.", f"{undated:,}")
