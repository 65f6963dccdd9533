"""Corrections, baskets and aliases, as people type them."""

import pytest

from pricevane.errors import InputError
from pricevane.markets.basket.items import read_items
from pricevane.prices.cleaning.corrections import read_corrections
from pricevane.prices.reading.aliases import read_aliases


def test_a_header_alone_corrects_and_renames_nothing(file):
    assert read_corrections(file("market,date,action,new_price\n")) == []
    assert read_aliases(file("from,to\n")) == {}


def test_corrections_take_the_price_files_own_headers(file):
    (correction,) = read_corrections(file("Marché,Item,date,action\nGao,Rice,2024-01-15,drop\n"))
    assert correction.labels == {"market": "Gao", "commodity": "Rice"}


def test_a_new_price_may_have_a_currency_but_no_scale(file):
    assert read_corrections(file("date,action,new_price\n2024-01,replace,KES 30\n"))[0].new_price == 30
    with pytest.raises(InputError, match="row 2: replace needs a price"):
        read_corrections(file("date,action,new_price\n2024-01,replace,3k\n"))


def test_a_quantity_may_repeat_its_unit_but_not_name_another(file):
    assert read_items(file("item,quantity,unit\nSalt,2 kilos,kg\n"))[0].quantity == 2
    with pytest.raises(InputError, match='row 2: the quantity is "500 g"'):
        read_items(file("item,quantity,unit\nSalt,500 g,kg\n"))
