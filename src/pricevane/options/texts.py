"""Options that analyses of posts and of articles both take."""

from pricevane.options.declaring import Options
from pricevane.options.inputs import TableReading, TextReading
from pricevane.options.kinds import Anything
from pricevane.options.shared import PackOptions


class TextOptions(TextReading, PackOptions):
    """How to read posts or articles, and with which words."""


class DecimalOption(Options):
    decimal = TableReading.declared["decimal"]


class FurtherPrices(DecimalOption):
    """The user's word on the file in `prices`."""

    aliases = Anything(None, "A table of spellings to merge in the prices.", metavar="FILE")
    corrections = Anything(None, "Your word on single prices: keep, replace or drop.", metavar="FILE")
