"""Options that analyses of prices and of texts both take."""

from pricevane.options.declaring import Options
from pricevane.options.inputs import FileReading, Input, TableReading
from pricevane.options.kinds import Anything


class Amendments(Options):
    """The user's word on a file of prices."""

    corrections = Input(TableReading, "Your word on single prices: keep, replace or drop.")
    aliases = Input(FileReading, "A table of spellings to merge.")


class ClusterOptions(Options):
    scheduler = Anything(
        None, "Run on the Dask cluster at this address, such as tcp://127.0.0.1:8786.", metavar="ADDRESS"
    )


class PackOptions(Options):
    pack = Anything(None, "A language pack of your own to add.", metavar="FILE", repeatable=True)
