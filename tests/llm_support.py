"""A stand-in for an OpenAI-compatible service, on a loopback port."""

import contextlib
import http.server
import json
import re
import threading


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return 200, {
        "object": "chat.completion",
        "choices": [{"message": message, "finish_reason": finish_reason}],
    }


def failure(status, message="No.", **fields):
    return status, {"error": {"message": message, **fields}}


def draft_in(request):
    """The grammar's sentence in a request for a wording."""
    return json.loads(re.search(r"^draft: (.*)$", request["messages"][1]["content"], re.MULTILINE)[1])


class StandIn:
    """`answer` takes a request's body, and gives a text, or a status and a body, and perhaps headers."""

    def __init__(self):
        self.answer, self.requests, self.headers, self.url = lambda _: "A text.", [], [], ""

    @property
    def flags(self):
        return ["--llm", "stand-in", "--llm-url", self.url]


@contextlib.contextmanager
def serve():
    service = StandIn()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            service.requests.append(request)
            service.headers.append(self.headers)
            found = service.answer(request) if self.path == "/v1/chat/completions" else failure(404)
            status, body, *headers = completion(found) if isinstance(found, str) else found
            data = json.dumps(body).encode()
            usual = {"Content-Type": "application/json", "Content-Length": len(data), "Retry-After-Ms": 1}
            with contextlib.suppress(OSError):  # The client may have timed out.
                self.send_response(status)
                for name, value in (usual | dict(*headers)).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        service.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()
