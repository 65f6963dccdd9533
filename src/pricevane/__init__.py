"""Early warning for food prices."""

from lazy_loader import attach_stub

# The names in __init__.pyi are imported on first use, so that `pricevane --help` loads no numerical library.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
