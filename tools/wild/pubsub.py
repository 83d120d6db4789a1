"""A stand-in for Google's Pub/Sub API, which stores topics and subscriptions and delivers nothing."""

from __future__ import annotations

import json
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

OBJECTS: dict[str, dict[str, Any]] = {}


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> None:
        url = urlsplit(self.path)
        name = url.path.removeprefix("/v1/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.command == "PUT":
            OBJECTS[name] = {**body, "name": name}
        found = OBJECTS.pop(name, None) if self.command == "DELETE" else OBJECTS.get(name)
        if found and self.command == "PATCH":
            (sent,) = body.values()
            for field in filter(None, parse_qs(url.query).get("updateMask", [""])[0].split(",")):
                found[field] = sent.get(field)
        data = json.dumps(found or {"error": {"code": HTTPStatus.NOT_FOUND, "message": "not found"}}).encode()
        self.send_response(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_PATCH = do_DELETE = answer


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
