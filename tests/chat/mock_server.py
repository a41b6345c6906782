"""A server on loopback with OpenAI's chat interface, which answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

ENGLISH = {
    "Le chat dort dans le jardin.": "The cat sleeps in the garden.",
    "Il rêve de poissons.": "It dreams of fish.",
    "Le chien mange dans la cuisine.": "The dog eats in the kitchen.",
    "Nous restons à la maison.": "We stay at home.",
    "le jardin": "the garden",
}


def text_of(body):
    return body["messages"][-1]["content"].rpartition("\n")[2]


def completion(text, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return 200, {}, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}


def translating(body):
    return ENGLISH.get(text_of(body), text_of(body))


@contextmanager
def serving():
    """Set `answer` to a function of a request's body. It gives a text, or a status, headers and content."""
    state = SimpleNamespace(answer=translating, bodies=[], headers=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            state.bodies.append(body)
            state.headers.append({name.lower(): value for name, value in self.headers.items()})
            answer = state.answer(body)
            status, headers, content = completion(answer) if isinstance(answer, str) else answer
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {"content-type": "application/json", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield state
        server.shutdown()
