"""A preprocessor on loopback, whose answers each test writes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockService(ThreadingHTTPServer):
    """`answer` takes the request's JSON. It returns a body, or a status, a body and headers. It echoes at first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/preprocess"
        self.requests = []
        self.headers = []
        self.answer = lambda request: request
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """A caller that gives up closes its connection, which is no fault of the test."""

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        answer = self.server.answer(request)
        status, body, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        body = json.dumps(body).encode() if isinstance(body, dict | list) else body
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    def log_message(self, *arguments):
        pass
