import pytest

from pricevane.errors import InputError
from pricevane.tables.columns import Synonyms
from pricevane.tables.reading import read_table

NAMES = Synonyms({"time": ["created at", "date"], "text": ["text", "Título"]})


def test_a_table_of_posts_is_found_under_its_title(tmp_path):
    path = tmp_path / "posts.txt"
    path.write_text(
        'Export, 2024\n\nDATE;TITULO;Created_At\nx;"Rice, 12,500\nup; again";2024-01-01\n', "utf-8", newline=""
    )
    table = read_table(path, NAMES)
    assert [NAMES.find(table, "time"), NAMES.find(table, "text"), NAMES.find(table, "time", "date")] == [2, 1, 0]
    assert table.collect([1]).select("row", "1").rows() == [(4, "Rice, 12,500\nup; again")]


def test_a_missing_column_names_the_option(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("date,body\n2024-01-01,hello\n")
    with pytest.raises(InputError, match="'text': 'HEADER'"):
        NAMES.find(read_table(path, NAMES), "text")
