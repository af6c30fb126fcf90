"""`loader-admin serve`: run the console, the API, the workers and the sweeper."""

import logging
import os
import signal
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

from loader_admin.infra.broker import prepare_broker
from loader_admin.infra.errors import Refused
from loader_admin.management.base import LoaderCommand
from loader_admin.management.demo import install_demo
from loader_admin.management.request_bodies import answer_unkept_bodies
from loader_admin.management.supervising import keep_transfer_worker_until, keep_worker_until
from loader_admin.services.accounts.administrators import create_first_administrator
from loader_admin.services.jobs.waking import sweep_until

# Requests that wait for a large commit must leave threads for the pages, which do not.
_THREADS = 32
_EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(LoaderCommand):
    help = "Run the console, the API, the workers and the sweeper. Ctrl-C stops all of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8080)
        parser.add_argument("--workers", type=int, default=2, help="How many loads run at once. 0 starts no worker.")
        parser.add_argument("--demo", action="store_true", help="Add a sample catalog and load its feeds.")

    def handle(self, *args: Any, host: str, port: int, workers: int, demo: bool, **options: Any) -> None:
        server = _web_server(host, port)
        prepare_broker()
        stopped = threading.Event()
        address = f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}"
        if not os.environ.get("LOADER_BASE_URL") and host not in _EVERY_ADDRESS:
            settings.BASE_URL = os.environ["LOADER_BASE_URL"] = address
        loops: list[Callable[[threading.Event], None]] = [
            sweep_until,
            *[keep_worker_until] * workers,
            *[keep_transfer_worker_until] * bool(workers),
        ]
        threads = [threading.Thread(target=loop, args=[stopped], daemon=True) for loop in loops]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            for thread in threads:
                thread.start()
            if demo:
                install_demo()
            self._announce(address)
            connection.close()
            server.run()
        except KeyboardInterrupt:
            pass
        finally:
            stopped.set()
            for thread in threads:
                thread.join(timeout=2)

    def _announce(self, address: str) -> None:
        if account := create_first_administrator():
            self.stdout.write("Sign in with this account. Its password is shown only once.")
            self.stdout.write("  Username: {}\n  Password: {}".format(*account))
        self.stdout.write(f"Loader Admin is at {address}/ (Ctrl-C stops it)")
        self.stdout.flush()


def _web_server(host: str, port: int) -> Any:
    if "LOADER_ALLOWED_HOSTS" not in os.environ:
        settings.ALLOWED_HOSTS.append("*" if host in _EVERY_ADDRESS else host)
    settings.ON_LOOPBACK = host in ("localhost", "::1") or host.startswith("127.")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    answer_unkept_bodies()
    try:
        return waitress.create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=_THREADS,
            ident="Loader Admin",
            max_request_body_size=sys.maxsize,  # `request_bodies` holds the limit
            clear_untrusted_proxy_headers=not settings.SECURE_PROXY_SSL_HEADER,
            **_proxy_options(),
        )
    except (OSError, ValueError, OverflowError) as error:
        reason = getattr(error, "strerror", None) or error
        raise Refused(f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port.") from None


def _proxy_options() -> dict[str, Any]:
    """Take a request's address from the last entry of `X-Forwarded-For`, if the proxy has sent the request."""
    if not settings.PROXY_ADDRESS:
        return {}
    return {"trusted_proxy": settings.PROXY_ADDRESS, "trusted_proxy_headers": {"x-forwarded-for"}}
