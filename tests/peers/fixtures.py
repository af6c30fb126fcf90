from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from tests.peers.files import SERVERS, trust
from tests.peers.mail import MailServer


@pytest.fixture
def start_server(tmp_path):
    """Starts one of `SERVERS`, by its scheme."""
    with ExitStack() as stack:
        started = []

        def start(scheme):
            started.append(stack.enter_context(closing(SERVERS[scheme](tmp_path / f"{scheme}-{len(started)}"))))
            return started[-1]

        yield start


@pytest.fixture
def peer(start_server, settings, tmp_path, monkeypatch):
    """`start_server` for the product in this process, which may reach loopback and waits only briefly."""
    settings.OUTBOUND_HOSTS, settings.FOLDERS = ["127.0.0.1"], [str(tmp_path)]
    settings.LIMITS = replace(settings.LIMITS, settle_seconds=0)
    for name, value in trust(tmp_path).items():
        monkeypatch.setenv(name, value)
    return start_server


@pytest.fixture
def mail_server():
    with closing(MailServer()) as server:
        yield server


@pytest.fixture
def mail(mail_server, settings):
    """The mail server of the product in this process."""
    settings.CAN_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mail_server.relay.port
    return mail_server
