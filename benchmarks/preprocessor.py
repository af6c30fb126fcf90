"""Loads that go through an echo service on loopback."""

import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer

from benchmarks.harness import Workload
from benchmarks.loads import MILLION

BATCH_SIZE = 10_000


class Echo(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        pass


def echo_service(workload: Workload) -> Iterator[tuple[str, str]]:
    setup = workload.setup()
    with HTTPServer(("127.0.0.1", 0), Echo) as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{service.server_port}/"
        setup["loaderConfigs"][0]["preprocessor"] = {"endpoint": endpoint, "batchSize": BATCH_SIZE}
        run = workload.site(setup).load(workload.feed(MILLION))
        service.shutdown()
    seconds = next(step["seconds"] for step in run.process["steps"] if step["name"] == "Preprocessor")
    yield f"{MILLION:,} new rows through an echo service, in batches of {BATCH_SIZE:,}", run.describe(MILLION)
    yield "Of that, the Preprocessor step", f"{seconds:.2f} s"
