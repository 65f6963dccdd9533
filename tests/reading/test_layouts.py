"""Invented files in the layouts of real publishers and of analysts' own sheets."""

from datetime import date

import pytest

from pricevane.errors import InputError
from pricevane.prices.reading import read_prices

LAYOUTS = {
    "hxl tags alone name the columns": (
        """
        a,b,c,d,e
        #date,#loc+name+market,#item+name,#value+usd,#value
        2024-01-15,Gulu,Maize,0.3,1100
        """,
        ["Gulu|Maize|2024-01-15|1100"],
    ),
    "french, with titles and a footnote": (
        """
        Système d'information sur les marchés;;;
        Mis à jour le;12/03/2024;;

        Mois;Marché;Produit;Prix au détail (FCFA/kg)
        févr.-24;Ségou;Mil;1 250,5
        Août 2023;Ségou;Mil;240
        Source : relevés, 2024;;;
        """,
        ["Ségou|Mil|kg|Détail|FCFA|2023-08-01|240", "Ségou|Mil|kg|Détail|FCFA|2024-02-01|1250.5"],
    ),
    "spanish, with a range and a mean": (
        """
        Fecha;Mercado;Producto;Precio mínimo;Precio máximo;Precio promedio
        3 de enero de 2024;Lima;Papa;1.100,00;1.300,00;1.200,50
        """,
        ["Lima|Papa|2024-01-03|1200.5"],
    ),
    "indonesian, in rupiah": (
        """
        Tanggal,Pasar,Komoditas,Satuan,Harga
        "Senin, 5 Agustus 2024",Senen,Beras,kg,Rp 12.500
        6 Agt 2024,Senen,Beras,kg,"Rp13.000,-"
        """,
        ["Senen|Beras|kg|Rp|2024-08-05|12500", "Senen|Beras|kg|Rp|2024-08-06|13000"],
    ),
    "year and month columns with codes beside them": (
        """
        Domain Code,Domain,Area Code (M49),Area,Element Code,Element,Item Code (CPC),Item,Year Code,Year,Months Code,Months,Unit,Value,Flag
        PP,Producer Prices,404,Kenya,5530,Producer Price,0112,Maize,2020,2020,7001,January,LCU,31000,A
        PP,Producer Prices,404,Kenya,5530,Producer Price,0112,Maize,2020,2020,7021,Annual value,LCU,32000,A
        """,  # noqa: E501
        ["Kenya|Maize|LCU|Producer Price|2020-01-01|31000"],
    ),
    "commodities across with derived columns": (
        """
        ISO3,country,mkt_name,price_date,year,month,currency,data_coverage,maize,o_maize,c_maize,inflation_maize,oil,c_food_price_index
        MLI,Mali,Gao,2024-01-01,2024,1,XOF,31.5,200,190,210,4.5,900,1.2
        """,
        ["Mali|Gao|maize|XOF|2024-01-01|200", "Mali|Gao|oil|XOF|2024-01-01|900"],
    ),
    "whole series named in each header": (
        """
        Date,"Kenya, Wholesale, Nairobi, Maize (white), USD/tonne","Kenya, Retail, Kitui, Beans, KES/kg"
        Jan-24,410.5,130
        """,
        [
            "Kenya|Kitui|Beans|kg|Retail|KES|2024-01-01|130",
            "Kenya|Nairobi|Maize (white)|tonne|Wholesale|USD|2024-01-01|410.5",
        ],
    ),
    "years across": (
        """
        Country,Item,2021,2022
        Chad,Millet,180,220
        """,
        ["Chad|Millet|2021-01-01|180", "Chad|Millet|2022-01-01|220"],
    ),
    "months across, years down": (
        """
        Product,Year,Jan,Feb,Mar,Average
        Rice,2023,10,11,12,11
        """,
        ["Rice|2023-01-01|10", "Rice|2023-02-01|11", "Rice|2023-03-01|12"],
    ),
    "years above months": (
        """
        ,2023,,2024
        Item,Nov,Dec,Jan
        Rice,10,11,12
        """,
        ["Rice|2023-11-01|10", "Rice|2023-12-01|11", "Rice|2024-01-01|12"],
    ),
    "markets above price types": (
        """
        Date,Commodity,Gulu,,Lira,
        ,,Retail,Wholesale,Retail,Wholesale
        2024-01-01,Maize,4,3,6,5
        """,
        [
            f"{market}|Maize|{kind}|2024-01-01|{price}"
            for market, kind, price in [
                ("Gulu", "Retail", 4),
                ("Gulu", "Wholesale", 3),
                ("Lira", "Retail", 6),
                ("Lira", "Wholesale", 5),
            ]
        ],
    ),
    "commodities above markets": (
        """
        ,Maize,,Beans
        Date,Gulu,Lira,Gulu
        2024-01-01,4,3,6
        """,
        ["Gulu|Beans|2024-01-01|6", "Gulu|Maize|2024-01-01|4", "Lira|Maize|2024-01-01|3"],
    ),
    "a mean beside the markets is not the only price": (
        """
        Date,Item,Gulu,Lira,Average
        2024-01-01,Maize,4,6,5
        """,
        ["Gulu|Maize|2024-01-01|4", "Lira|Maize|2024-01-01|6"],
    ),
    "a row of units under the header": (
        """
        ,Wheat,Sugar
        ,($/mt),($/kg)
        1999M12,110.5,0.2
        """,
        ["Sugar|kg|$|1999-12-01|0.2", "Wheat|mt|$|1999-12-01|110.5"],
    ),
    "labels written once for a block": (
        """
        Market,Item,Date,Price
        Gulu,Maize,2024-01-01,1
        ,,2024-02-01,2
        Lira,Maize,2024-01-01,3
        ,,2024-02-01,4
        """,
        ["Gulu|Maize|2024-01-01|1", "Gulu|Maize|2024-02-01|2", "Lira|Maize|2024-01-01|3", "Lira|Maize|2024-02-01|4"],
    ),
    "section rows name the commodity": (
        """
        Market,Jan 2024,Feb 2024
        Maize,,
        Gulu,1,2
        Beans,,
        Gulu,3,4
        """,
        ["Gulu|Beans|2024-01-01|3", "Gulu|Beans|2024-02-01|4", "Gulu|Maize|2024-01-01|1", "Gulu|Maize|2024-02-01|2"],
    ),
    "an unnamed first column of markets": (
        """
        ,2024-01,2024-02
        Gulu,1,2
        Lira,3,4
        """,
        ["Gulu|2024-01-01|1", "Gulu|2024-02-01|2", "Lira|2024-01-01|3", "Lira|2024-02-01|4"],
    ),
    "a statistics office's period codes": (
        "series_id\tyear\tperiod\tvalue\tfootnote_codes\nAPU01  \t2023\tM01\t  0.541\t\nAPU01  \t2023\tM13\t  0.55\t\n",
        ["APU01|2023-01-01|0.541"],
    ),
    "day, month and year columns": (
        """
        Tahun,Bulan,Tanggal,Komoditas,Harga
        2024,Mei,3,Gula,17000
        """,
        ["Gula|2024-05-03|17000"],
    ),
    "units in the cells": (
        """
        date,item,price
        2024-01-01,Maize,KES 50/kg
        2024-01-01,Maize,"4,200 per 90 kg bag"
        2024-01-02,Maize,50-60
        """,
        ["Maize|90 kg bag|KES|2024-01-01|4200", "Maize|kg|KES|2024-01-01|50"],
    ),
    "the local price beside a converted one": (
        """
        date,item,Price (USD),Price (NGN),Quantity
        2024-01-01,Yam,1.5,1500,7
        """,
        ["Yam|NGN|2024-01-01|1500"],
    ),
    "prices among other measures": (
        """
        week_of,maize_price,bean_price,humidity
        2024-01-01,4,9,55
        """,
        ["bean|2024-01-01|9", "maize|2024-01-01|4"],
    ),
    "a title over the middle of the table": (
        ",,Weekly survey\nDate,Rice,Tea\n2024-01-01,1,2\n",
        ["Rice|2024-01-01|1", "Tea|2024-01-01|2"],
    ),
    "a spoilt first row is no part of the header": (
        "date,market,price\nsoon,Gao,abc\n2024-01-01,Gao,5\n",
        ["Gao|2024-01-01|5"],
    ),
    "monthly means across": (
        "Item,Average of Mar-24,Average of Apr-24,MoM\nYam,1068.7,1130.3,5.7\n",
        ["Yam|2024-03-01|1068.7", "Yam|2024-04-01|1130.3"],
    ),
    "a saved pandas index": (
        """
        ,date,price
        0,2024-01-01,4
        1,2024-01-02,5
        """,
        ["2024-01-01|4", "2024-01-02|5"],
    ),
    "records wrapped in an object": (
        '{"total": 1, "records": [{"market": "Pune", "arrival_date": "25/04/2025", "modal_price": "900", "min":NaN}]}',
        ["Pune|2025-04-25|900"],
    ),
    "one record a line": (
        '{"date": "2024-01-01T23:30:00-05:00", "price": 4}\n{"date": "2024-01-02T00:30:00+07:00", "price": 4.5}\n',
        ["2024-01-01|4", "2024-01-02|4.5"],
    ),
    "a quotation mark within a cell": (
        'date,item,price\n2024-01-01,Nail 4" long,1\n2024-01-01,Rice,2\n2024-01-01,Nail 6" long,3\n',
        ['Nail 4" long|2024-01-01|1', 'Nail 6" long|2024-01-01|3', "Rice|2024-01-01|2"],
    ),
    "spaces after the commas": (
        'date, market, price\r2024-01-01, "Gulu, Main", 4\r',
        ["Gulu, Main|2024-01-01|4"],
    ),
}


@pytest.mark.parametrize(("text", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(file, read, text, expected):
    assert read(file(text)) == expected


def test_markets_across_take_the_commodity_from_the_file_name(file, read):
    path = file("Date,Aceh,Bali\n2024-01-01,1,2\n", "Beras Medium 2024.csv")
    assert read(path) == ["Aceh|Beras Medium|2024-01-01|1", "Bali|Beras Medium|2024-01-01|2"]


def test_two_columns_are_one_series_named_by_the_header(file):
    series = read_prices(file("observation_date,PMAIZMTUSDM\n2024-01-01,198.5\n2024-02-01,.\n")).series
    assert series["commodity"].to_list() == ["PMAIZMTUSDM"]


def test_the_role_of_headers_can_be_named(file):
    series = read_prices(file("Date,Aceh,Bali\n2024-01-01,1,2\n"), column={"region": "*"}).series
    assert series["region"].to_list() == ["Aceh", "Bali"]


def test_a_doubt_about_the_price_names_the_option_that_settles_it(file, read):
    path = file("date,market,item,Min Price,Max Price\n2024-01-01,Pune,Onion,8,12\n")
    with pytest.raises(InputError, match=r"Min Price.*Max Price.*`column"):
        read(path)
    assert read(path, column={"price": "max"}) == ["Pune|Onion|2024-01-01|12"]
    with pytest.raises(InputError, match='no column named "Modal"'):
        read(path, column={"price": "Modal"})
    with pytest.raises(InputError, match="Choose one of"):
        read(path, column={"cost": "Min Price"})


def test_a_workbook_is_read_under_its_title_and_off_the_right_sheet(workbook, read):
    rows = [[], [None, "Weekly survey"], [], [None, "Date", "Item", "Price"], [None, date(2024, 2, 1), "Tea", 1.125]]
    path = workbook({"Notes": [["About"], ["Collected on Mondays"]], "Data": rows})
    assert read(path) == ["Tea|2024-02-01|1.125"]
    assert read_prices(path).rows["row"].to_list() == [5]
    with pytest.raises(InputError, match='no sheet "Other"'):
        read(path, sheet="Other")


def test_numbers_and_typed_text_share_a_column(workbook, read):
    rows = [["Date", "Price"], [date(2024, 1, 1), 12.5], ["13/01/2024", "13,75"], [date(2024, 1, 20), "n/a"]]
    assert read(workbook({"A": rows})) == ["2024-01-01|12.5", "2024-01-13|13.75"]


def test_like_sheets_are_all_read(workbook, read):
    def rows(year, price):
        return [["Date", "Item", "Price"], [date(year, 1, 1), "Rice", price], [date(year, 2, 1), "Rice", price]]

    by_year = read(workbook({"2023": rows(2023, 1), "2024": rows(2024, 2)}))
    assert by_year == ["Rice|2023-01-01|1", "Rice|2023-02-01|1", "Rice|2024-01-01|2", "Rice|2024-02-01|2"]
    by_market = read(workbook({"Gulu": rows(2024, 1), "Lira": rows(2024, 2)}))
    assert by_market[1:3] == ["Gulu|Rice|2024-02-01|1", "Lira|Rice|2024-01-01|2"]


def test_unlike_sheets_need_a_choice(workbook, read):
    path = workbook(
        {
            "A": [["Date", "Item", "Price"], ["2024-01-01", "Rice", 1]],
            "B": [["Date", "Market", "Price"], ["2024-01-01", "Gao", 2]],
        }
    )
    with pytest.raises(InputError, match="`sheet"):
        read(path)
    assert read(path, sheet="b") == ["Gao|2024-01-01|2"]
