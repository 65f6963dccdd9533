import logging

import pytest


@pytest.fixture(autouse=True)
def untouched_logger():
    """The command line sets up the log for its process. That must not reach the tests that follow."""
    log = logging.getLogger("pricevane")
    level, handlers = log.level, list(log.handlers)
    yield
    log.setLevel(level)
    log.handlers[:] = handlers
