"""Plain HTTP/1.1, with the framing of Connect and gRPC-Web written out by hand."""

import http.client
import json
import struct
from urllib.parse import urlsplit


def request(url, body=None, context=None, method=None, **headers):
    """The response, which the caller reads. Closing it closes the connection."""
    parts = urlsplit(url)
    if context:
        connection = http.client.HTTPSConnection(parts.netloc, timeout=60, context=context)
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    method = method or ("GET" if body is None else "POST")
    connection.request(method, parts.path or "/", body, named | {"connection": "close"})
    return connection.getresponse()


def fetch(url, **settings):
    with request(url, **settings) as response:
        return response.status, response.read().decode()


def post_json(url, fields, token="", **settings):
    body = fields if isinstance(fields, bytes) else json.dumps(fields)
    settings |= {"authorization": f"Bearer {token}"} if token else {}
    status, text = fetch(url, body=body, content_type="application/json", **settings)
    return status, json.loads(text)


def framed(data):
    return struct.pack(">BI", 0, len(data)) + data


def frames(response):
    """Each frame's flags and data."""
    while header := response.read(5):
        flags, length = struct.unpack(">BI", header)
        yield flags, response.read(length)
