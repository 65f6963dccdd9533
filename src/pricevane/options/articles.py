"""The options of news, train_news and inflation."""

from pathlib import Path

from pricevane.errors import InputError
from pricevane.options.declaring import Options
from pricevane.options.inputs import CpiReading, FileReading, Input, NumberReading, Output, PriceReading
from pricevane.options.kinds import Anything, Choice, Day, FirstDay, Pairs, Positive, Several, Switch, Whole
from pricevane.options.shared import ClusterOptions, PackOptions
from pricevane.options.texts import FurtherPrices, TextOptions

_DATES_AND_NUMBERS = ("date_order", "decimal")


class ArticlesOptions(TextOptions, ClusterOptions):
    classifier = Anything(None, "A classifier that train-news saved.", metavar="FILE")
    damping = Positive(0.8, "What each word between a move and its subject multiplies it by.", highest=1)
    idf = Input(NumberReading, "A table of word and idf, to use as given.")
    idf_start = FirstDay(None, "The IDF's first training month. Default: the first.", metavar="MONTH")
    idf_end = Day(None, "The IDF's last training month. Default: the sixth.", metavar="MONTH")

    def check(self) -> None:
        if self.idf_start and self.idf_end and self.idf_start > self.idf_end:
            raise InputError(f"`idf_start` is {self.idf_start}, after `idf_end`, {self.idf_end}. Swap them.")


class NewsTable(Options):
    table = Choice("articles", ("articles", "sentences", "baskets", "idf"), "The table to give.")
    explain = Switch(False, "Give the sentences table: each sentence's part in the score.")

    def check(self) -> None:
        if self.explain and "table" in self.given and self.table != "sentences":
            raise InputError(f"`explain` gives the sentences, but `table` is {self.table}. Leave out one of the two.")


class TrainingOptions(FileReading, PackOptions):
    save = Output(None, "The .json file to save the classifier in. Required.")
    column = Pairs(None, "Name the title, text, baskets or direction column.", metavar="ROLE=HEADER")

    def check(self) -> None:
        if Path(str(self.save)).suffix.lower() != ".json":
            raise InputError("A classifier is saved as JSON. Give `save` a name that ends in .json.")


class InflationOptions(FurtherPrices):
    cpi = Input(CpiReading, "The consumer price index. Required.", repeatable=True, shares=_DATES_AND_NUMBERS)
    model = Choice("auto", ("auto", "paper"), "auto, or paper for the published regression.")
    sector = Choice("both", ("rural", "urban", "both"), "rural, urban or both, where the index has them.")
    shock = Several((), "Add a dummy that is 1 from this date on.", each=FirstDay(None, ""), metavar="DATE")
    window_start = Whole(20, 1, 31, "News counts from this day of the month before.", metavar="DAY")
    window_end = Whole(10, 1, 31, "News counts to this day of the month itself.", metavar="DAY")
    cpi_delay = Whole(12, 0, 180, "How long after a month's end its CPI is out.", metavar="DAYS")
    prices = Input(PriceReading, "Market prices, as a predictor.", repeatable=True, shares=_DATES_AND_NUMBERS)
    compare = Input(
        PriceReading, "A survey to score: months, and the percent expected for each.", shares=_DATES_AND_NUMBERS
    )
    compare_measure = Choice("yoy", ("mom", "yoy"), "What the survey expects: yoy or mom.")
    start = Day(None, "The first month to score.", metavar="MONTH")
    as_of = Day(None, "Use only what was out by this date.")

    def check(self) -> None:
        if self.prices is not None and self.model == "paper":
            raise InputError("`model='paper'` has no place for `prices`. Leave out one of the two.")


class InflationTable(Options):
    table = Choice(
        "predictions",
        ("predictions", "scores", "counts", "univariate", "multivariate", "sentences"),
        "The table to give.",
    )
