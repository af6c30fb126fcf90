"""Servers that hold files. Each has `remote(name)`, the settings by which the product reaches one."""

import asyncio
import base64
import hashlib
import logging
import os
import ssl
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import trustme

from tests.peers.relay import BREAKS, Relay

USER, PASSWORD = "feeds", "sesame-0123456789"
HOUR = 3_600


@cache
def authority():
    return trustme.CA()


def trust(folder):
    """The environment in which the product trusts these servers' certificates."""
    authority().cert_pem.write_to_path(folder / "authority.pem")
    return {"SSL_CERT_FILE": str(folder / "authority.pem")}


class Folder:
    scheme = "file"

    def __init__(self, root):
        self.root = root
        root.mkdir()

    def remote(self, name):
        return {"url": f"file://{self.root}/{name}"}

    def put(self, name, content, age=HOUR):
        path = self.root / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, (time.time() - age,) * 2)

    def read(self, name):
        return (self.root / name).read_bytes()

    def names(self):
        return sorted(path.name for path in self.root.iterdir() if not path.name.startswith("."))

    def close(self):
        pass


class Served(Folder):
    def __init__(self, root):
        super().__init__(root)
        self.relay = Relay(self.start())

    def remote(self, name):
        return {"url": f"{self.scheme}://{USER}@127.0.0.1:{self.relay.port}/{name}", "password": PASSWORD}

    def misbehave(self, fault):
        self.relay.misbehave(fault)

    def close(self):
        self.relay.close()
        self.stop()


class Received(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class Web(Served):
    """Files behind a password. `answers` are given first, each as a status, headers and a body; a POST needs none."""

    scheme = "http"

    def start(self):
        self.requests, self.answers, self.needs_password = [], [], True
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site, self._server.handle_error = self, lambda *_: None
        if self.scheme == "https":
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority().issue_cert("127.0.0.1").configure_cert(context)
            self._server.socket = context.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self._server.server_port

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path=""):
        return f"{self.scheme}://127.0.0.1:{self.relay.port}/{path}"

    def answer(self, request):
        self.requests.append(request)
        if self.answers:
            return self.answers.pop(0)
        if request.method == "POST":
            return 204, {}, b""
        signed_in = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.needs_password and request.headers.get("authorization") != signed_in:
            return 401, {}, b""
        path = self.root / unquote(urlsplit(request.path).path[1:])
        if request.method == "PUT":
            draft = path.with_name(".arriving")
            draft.write_bytes(request.body)
            draft.replace(path)
            return 201, {}, b""
        if not path.is_file():
            return 404, {}, b""
        body = path.read_bytes()
        headers = {"ETag": f'"{hashlib.md5(body).hexdigest()}"', "Last-Modified": formatdate(path.stat().st_mtime)}
        return (304, headers, b"") if request.headers.get("if-none-match") == headers["ETag"] else (200, headers, body)


class SecureWeb(Web):
    scheme = "https"


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, headers, content = self.server.site.answer(Received(self.command, self.path, headers, body))
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_POST = _serve

    def log_message(self, *arguments):
        pass


class Sftp(Served):
    scheme = "sftp"

    def start(self):
        import asyncssh

        self.passwords_seen = []
        self.client_key = asyncssh.generate_private_key("ssh-ed25519")
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._server = self._run(self._listen())
        self.change_host_key()
        return self._server.get_port()

    def change_host_key(self):
        import asyncssh

        key = asyncssh.generate_private_key("ssh-ed25519")
        self.fingerprint = key.get_fingerprint()
        self._server.update(server_host_keys=[key])

    def stop(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self):
        import asyncssh

        site = self

        class Door(asyncssh.SSHServer):
            def password_auth_supported(self):
                return True

            def public_key_auth_supported(self):
                return True

            def validate_password(self, username, password):
                site.passwords_seen.append(password)
                return (username, password) == (USER, PASSWORD)

            def validate_public_key(self, username, key):
                return key.public_data == site.client_key.public_data

        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=Door,
            server_host_keys=[self.client_key],
            sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=str(self.root).encode()),
            gss_host=None,
        )


class Ftp(Served):
    """Files travel past the relay, so it is the server itself that breaks off."""

    scheme = "ftp"

    def start(self):
        from pyftpdlib import handlers
        from pyftpdlib.authorizers import DummyAuthorizer
        from pyftpdlib.ioloop import IOLoop
        from pyftpdlib.servers import FTPServer

        logging.getLogger("pyftpdlib").handlers = [logging.NullHandler()]
        site = self
        base = handlers.TLS_FTPHandler if self.scheme == "ftps" else handlers.FTPHandler

        class Transfer(base.dtp_handler):
            def _check(self):
                if site.relay.fault == BREAKS and self.get_transmitted_bytes() > site.relay.breaks_after:
                    self.cmd_channel.close()
                    return False
                return True

            def readable(self):
                return self._check() and super().readable()

            def send(self, data):
                return super().send(data[:4096]) if self._check() else 0

            def recv(self, size):
                return super().recv(size if site.relay.fault != BREAKS else 4096) if self._check() else b""

        class Handler(base):
            authorizer, dtp_handler, use_sendfile, auth_failed_timeout = DummyAuthorizer(), Transfer, False, 0

        Handler.authorizer.add_user(USER, PASSWORD, str(self.root), "elradfmw")
        if self.scheme == "ftps":
            Handler.certfile = str(self.root.with_suffix(".pem"))
            authority().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(Handler.certfile)
            Handler.tls_control_required = Handler.tls_data_required = True
        self.handler = Handler
        self._server = FTPServer(("127.0.0.1", 0), Handler, IOLoop())
        self._stopped = threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()
        return self._server.address[1]

    def _serve(self):
        while not self._stopped.is_set():
            self._server.ioloop.loop(0.02, blocking=False)
        self._server.close_all()

    def stop(self):
        self._stopped.set()


class SecureFtp(Ftp):
    scheme = "ftps"


@cache
def _moto_port():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    return server.get_host_and_port()[1]


class S3(Served):
    """It dates each file itself, so a file's age cannot be chosen."""

    scheme = "s3"

    def start(self):
        import boto3

        keys = {"aws_access_key_id": USER, "aws_secret_access_key": PASSWORD, "region_name": "us-east-1"}
        self._client = boto3.client("s3", endpoint_url=f"http://127.0.0.1:{_moto_port()}", **keys)
        self._bucket = f"bucket-{os.urandom(4).hex()}"
        self._client.create_bucket(Bucket=self._bucket)
        return _moto_port()

    def remote(self, name):
        endpoint = f"http://127.0.0.1:{self.relay.port}"
        return {"url": f"s3://{USER}@{self._bucket}/{name}", "password": PASSWORD, "endpoint": endpoint}

    def put(self, name, content, age=HOUR):
        self._client.put_object(Bucket=self._bucket, Key=name, Body=content)

    def read(self, name):
        return self._client.get_object(Bucket=self._bucket, Key=name)["Body"].read()

    def names(self):
        return [entry["Key"] for entry in self._client.list_objects_v2(Bucket=self._bucket).get("Contents", [])]

    def stop(self):
        with suppress(OSError):
            self._client.close()


SERVERS = {server.scheme: server for server in (Web, SecureWeb, Sftp, Ftp, SecureFtp, S3, Folder)}
ON_A_PORT = [scheme for scheme in SERVERS if scheme != "file"]
WITH_FOLDERS = ["sftp", "ftp", "s3", "file"]
