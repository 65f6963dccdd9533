"""Sending a digest through Apprise."""

from pricevane.monitor.notifications.digest import Digest
from pricevane.monitor.sources.environment import secret, unlogged


class DeliveryError(Exception):
    """A digest did not reach a target. The message holds no secret."""


def deliver(digest: Digest, target: str) -> None:
    """Send to one of the settings' `targets`. Returns once it is accepted, and raises `DeliveryError` otherwise."""
    import apprise

    with unlogged("apprise", "urllib3"):
        sender = apprise.Apprise()
        if not sender.add(secret(target, DeliveryError)):
            raise DeliveryError(f"{target} does not hold an Apprise URL.")
        if not sender.notify(digest.body, digest.title, body_format=apprise.NotifyFormat.TEXT):
            raise DeliveryError(f"{target} did not accept the digest.")
