"""Apprise itself, against a webhook and a mail server on 127.0.0.1."""

import asyncio
import email
import email.policy
import json
import logging
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.smtp import SMTP
from pydantic import ValidationError

from pricevane.monitor.notifications import DeliveryError, Digest, NotificationSettings, deliver

DIGEST = Digest("Food prices: 1 worse", "Phase worse:\n- Blé <b>dur</b> & *sel* in Gulu")
SECRET = "s3cr3tvalue"


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response_only(self.server.status)
        self.end_headers()
        self.wfile.write(self.path.encode())


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.received, server.status, server.address = [], 200, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_webhook_fails_without_a_secret_and_then_succeeds(hook, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("HOOK", f"json://ann:{SECRET}@{hook.address}/{SECRET}")
    hook.status = 500
    with pytest.raises(DeliveryError, match="HOOK") as failure:
        deliver(DIGEST, "HOOK")
    hook.status = 200
    deliver(DIGEST, "HOOK")
    assert [(each["title"], each["message"]) for each in hook.received] == [(DIGEST.title, DIGEST.body)] * 2
    told = caplog.text + "".join(traceback.format_exception(failure.value))
    assert SECRET not in told
    assert hook.address not in told


def test_a_chat_gets_one_message_that_fits(hook, monkeypatch):
    monkeypatch.setenv("CHAT", f"mmost://{hook.address}/{SECRET}")
    deliver(Digest(DIGEST.title, "- Maize in Gulu\n" * 1000), "CHAT")
    (message,) = hook.received
    assert message["text"].startswith(DIGEST.title)
    assert len(message["text"]) <= 4000


@pytest.mark.parametrize(
    ("option", "part", "shown"), [("", "plain", "Blé <b>dur"), ("&format=html", "html", "&lt;b&gt;dur")]
)
def test_an_email_shows_markup_as_text(monkeypatch, option, part, shown):
    received = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            received.append(envelope)
            return "250 OK"

    async def send():
        loop = asyncio.get_running_loop()
        async with await loop.create_server(lambda: SMTP(Mailbox(), hostname="test"), "127.0.0.1", 0) as server:
            port = server.sockets[0].getsockname()[1]
            monkeypatch.setenv(
                "MAIL", f"mailto://127.0.0.1:{port}?from=monitor@example.org&to=team@example.org{option}"
            )
            await asyncio.to_thread(deliver, DIGEST, "MAIL")

    monkeypatch.setattr("socket.getfqdn", lambda *_: "localhost")  # smtplib would ask a name server
    asyncio.run(send())
    (envelope,) = received
    message = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.rcpt_tos, message["Subject"]) == (["team@example.org"], DIGEST.title)
    assert shown in message.get_body((part,)).get_content()


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("", "not set"),
        (SECRET, "Apprise knows"),
        (f"nosuch://{SECRET}", "Apprise knows"),
        ("json://@/a json://@/b", "2 URLs"),
    ],
)
def test_a_bad_target_is_named_by_its_variable(hook, monkeypatch, caplog, value, message):
    monkeypatch.setenv("HOOK", value.replace("@", hook.address))
    with pytest.raises(DeliveryError, match=f"HOOK.*{message}") as failure:
        deliver(DIGEST, "HOOK")
    assert SECRET not in caplog.text + str(failure.value)
    assert hook.received == []


def test_a_url_in_the_settings_is_refused_unquoted():
    with pytest.raises(ValidationError, match="environment variable") as failure:
        NotificationSettings(targets=[f"json://127.0.0.1/{SECRET}"])
    assert SECRET not in str(failure.value)
