"""Telling people what has changed: `compose` one digest a run, then `deliver` it to each target."""

from pricevane.monitor.notifications.delivery import DeliveryError, deliver
from pricevane.monitor.notifications.digest import Digest, compose
from pricevane.monitor.notifications.settings import NotificationSettings

__all__ = ["DeliveryError", "Digest", "NotificationSettings", "compose", "deliver"]
