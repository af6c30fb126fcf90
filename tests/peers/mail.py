"""A mail server."""

import asyncio
import threading
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP

from tests.peers.relay import Relay


class MailServer:
    def __init__(self):
        self.messages, self.recipients = [], []
        self._loop = asyncio.new_event_loop()
        serving = self._loop.create_server(lambda: SMTP(self, hostname="mail", loop=self._loop), "127.0.0.1", 0)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._server = asyncio.run_coroutine_threadsafe(serving, self._loop).result()
        self.relay = Relay(self._server.sockets[0].getsockname()[1])
        self.relay.breaks_after = 300
        self.url = f"smtp://127.0.0.1:{self.relay.port}"

    async def handle_DATA(self, server, session, envelope):
        self.recipients.append(envelope.rcpt_tos)
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def subjects(self):
        return [message["Subject"] for message in self.messages]

    def close(self):
        self.relay.close()
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
