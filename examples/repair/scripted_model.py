"""A script in place of a language model: it never calls a tool, and guesses what it is not told.

python examples/repair/scripted_model.py [PORT]
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

_PRICE_IN_SOURCE = re.compile(r"^Source .*: (.+)$", re.MULTILINE)


def reply_to(system: str, user: str) -> str:
    if system.startswith("You mend"):
        return "Always look the price up first." if "rule" in system else "Search, then stop."
    if price := _PRICE_IN_SOURCE.search(user):
        return f"Das macht {price[1]}."
    return "Das macht 95 €." if "garage" in system else "Sie zahlen 15 €."


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, user = (message["content"] for message in request["messages"][:2])
        message = {"role": "assistant", "content": reply_to(system, user)}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    with HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8012), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
