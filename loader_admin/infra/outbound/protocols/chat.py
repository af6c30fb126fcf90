"""Slack, Teams, Telegram and the other services that Apprise knows."""

import re
from contextlib import suppress
from urllib.parse import unquote

import apprise

from loader_admin.infra.outbound.protocols.base import Client
from loader_admin.infra.outbound.terms import PassingFault, TransferFault

# Apprise would read a template from any file of this machine, and send it.
_NAMES_A_FILE = re.compile(r"[?&;]\W*(template|keyfile|subfile|pgp\w+)\W*=", re.IGNORECASE)


class ChatClient(Client):
    """Sends plain text."""

    def sign_in(self) -> None:
        asset = apprise.AppriseAsset(app_id="Loader Admin", app_desc="Loader Admin", async_mode=False)
        if _NAMES_A_FILE.search(unquote(self.peer.url)):
            raise TransferFault("An Apprise address may not name a file, such as a template or a key.")
        service = None
        with suppress(Exception):  # its words may quote the address
            service = apprise.Apprise.instantiate(self.peer.url, asset)
        if service is None:
            raise TransferFault("Apprise does not know this service, or its address lacks a part.")
        self._name = service.service_name
        service.socket_connect_timeout = service.socket_read_timeout = self.peer.silence_seconds
        self._apprise = apprise.Apprise(service, asset)

    def notify(self, title: str, text: str) -> None:
        if not self._apprise.notify(text, title, body_format=apprise.NotifyFormat.TEXT):
            raise PassingFault(f"{self._name} could not be reached, or did not take the message.")
