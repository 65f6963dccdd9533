"""Options that analyses of posts and of articles both take."""

from pricevane.options.inputs import NumberReading, TextReading
from pricevane.options.shared import Amendments, PackOptions


class TextOptions(TextReading, PackOptions):
    """How to read posts or articles, and with which words."""


class FurtherPrices(Amendments):
    """How to take the file in `prices`."""

    decimal = NumberReading.declared["decimal"]
