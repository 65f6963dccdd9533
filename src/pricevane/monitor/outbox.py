"""Digests wait in the store until each target has accepted them."""

import logging
from collections.abc import Sequence

from sqlalchemy import select

from pricevane.monitor.notifications import DeliveryError, Digest, deliver
from pricevane.monitor.store import Store, now, schema

log = logging.getLogger(__name__)
_digests, _deliveries = schema.digests, schema.deliveries


def queue(store: Store, digest: Digest, targets: Sequence[str]) -> None:
    number = store.add(_digests, made_at=now(), title=digest.title, body=digest.body)
    for target in targets:
        store.execute(_deliveries.insert().values(digest_id=number, target=target))


def waiting(store: Store, target: str) -> Digest | None:
    """All that a target has not had, as one digest, the newest part first."""
    unsent = select(_deliveries.c.digest_id).filter_by(target=target, delivered_at=None)
    rows = store.rows(select(_digests).where(_digests.c.id.in_(unsent)).order_by(_digests.c.id.desc()))
    if not rows:
        return None
    late = [f"Not delivered on {each.made_at:%Y-%m-%d}: {each.title}\n\n{each.body}" for each in rows[1:]]
    return Digest(rows[0].title, "\n\n".join([rows[0].body, *late]))


def send_waiting(store: Store, targets: Sequence[str]) -> dict[str, str]:
    """Returns why each target that failed did."""
    failures = {}
    for target in targets:
        if (digest := waiting(store, target)) is None:
            continue
        unsent = _deliveries.update().filter_by(target=target, delivered_at=None)
        try:
            deliver(digest, target)
        except DeliveryError as error:
            log.warning("%s The digest will be sent again by the next run.", error)
            failures[target] = str(error)
            store.execute(unsent.values(problem=str(error)))
        else:
            store.execute(unsent.values(delivered_at=now(), problem=None))
            log.info("Sent the digest to %s.", target)
    return failures
