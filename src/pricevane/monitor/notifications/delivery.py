"""Sending a digest through Apprise."""

from pricevane.monitor.environment import secret, unlogged
from pricevane.monitor.notifications.digest import Digest


class DeliveryError(Exception):
    """A digest did not reach a target. The message holds no secret."""


def deliver(digest: Digest, target: str, *, whole: bool = False) -> None:
    """Send to one of the settings' `targets`. Returns once it is accepted, and raises `DeliveryError` otherwise.

    What is too long for the service is cut short or, if it must arrive `whole`, sent in several messages.
    """
    import apprise

    url = secret(target, DeliveryError)
    # Their logs and errors quote the URL and the server's answer, so none of it is passed on.
    with unlogged("apprise", "urllib3", "oauthlib", "requests_oauthlib"):
        sender = apprise.Apprise(asset=apprise.AppriseAsset(app_id="pricevane", app_desc="pricevane"))
        if not sender.add(url):
            raise DeliveryError(
                f"{target} does not hold a URL that Apprise knows. docs/reference/notifications.md has examples."
            )
        if len(sender) > 1:
            raise DeliveryError(f"{target} holds {len(sender)} URLs. Give each its own variable, to be retried alone.")
        service = sender[0]
        if service.overflow_mode == apprise.OverflowMode.UPSTREAM:
            # A service may refuse a long message on every try, and a split one could be delivered by halves.
            service.overflow_mode = apprise.OverflowMode.SPLIT if whole else apprise.OverflowMode.TRUNCATE
        with sender.notify(digest.body, digest.title, body_format=apprise.NotifyFormat.TEXT) as result:
            if not result:
                raise DeliveryError(
                    f"{target} ({service.service_name}) could not be reached, or refused the digest. "
                    f'To see why, run: apprise -vv -b test "${target}"'
                )
