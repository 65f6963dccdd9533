"""From a country as a user names it to WFP's data set on HDX."""

from pricevane.monitor.sources.settings import HdxSource


def hdx_source(country: str) -> HdxSource:
    """The source that `--country` stands for."""
    return HdxSource(name=f"wfp-{country.lower().replace(' ', '-')}", country=country)
