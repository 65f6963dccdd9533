"""Options that analyses of prices and of texts both take."""

from pricevane.options.declaring import Options
from pricevane.options.kinds import Anything


class ClusterOptions(Options):
    scheduler = Anything(
        None, "Run on the Dask cluster at this address, such as tcp://127.0.0.1:8786.", metavar="ADDRESS"
    )


class PackOptions(Options):
    pack = Anything(None, "A language pack of your own to add.", metavar="FILE", repeatable=True)
