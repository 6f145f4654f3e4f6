"""A stand-in for Cloud Storage on a loopback port, with the part of its JSON API that gcsfs uses here.

As in the real one, names are flat, each object appears whole, and nothing can be renamed or locked.
"""

import base64
import contextlib
import datetime
import http.server
import json
import os
import re
import threading
from unittest import mock
from urllib.parse import parse_qsl, unquote, urlsplit

import google_crc32c

NAME = "bucket"
_PAGE = 20


class Bucket:
    """`objects` holds each file's content by name. `watch(method, name)` may answer with an error status.

    `history` has the objects as they were after each change: all that a kill could have left.
    """

    url = f"gs://{NAME}"

    def __init__(self):
        self.objects, self.history, self.watch = {}, [], lambda method, name: None
        self.times, self.uploads, self.lock, self.environment = {}, {}, threading.RLock(), {}

    def put(self, name, content):
        self.objects[name], self.times[name] = content, datetime.datetime.now(datetime.UTC)
        self.history.append(dict(self.objects))

    def copy_in(self, folder, prefix):
        for path in folder.rglob("*"):
            if path.is_file():
                self.put(f"{prefix}/{path.relative_to(folder)}", path.read_bytes())
        return f"{self.url}/{prefix}"

    def copy_out(self, prefix, folder):
        for name, content in list(self.objects.items()):
            if name.startswith(f"{prefix}/"):
                (path := folder / name.removeprefix(f"{prefix}/")).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        return folder

    def describe(self, name):
        content = self.objects[name]
        time = self.times.get(name, datetime.datetime(2020, 1, 1)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        crc = base64.b64encode(google_crc32c.value(content).to_bytes(4, "big")).decode()
        return {"bucket": NAME, "name": name, "size": str(len(content)), "crc32c": crc, "updated": time}

    def listing(self, prefix="", delimiter="", pageToken="", maxResults=_PAGE, **_):
        entries = {}
        for name in (name for name in self.objects if name.startswith(prefix)):
            folder, found, _ = name.removeprefix(prefix).partition("/") if delimiter else ("", "", "")
            entries[f"{prefix}{folder}/" if found else name] = bool(found)
        left = sorted(name for name in entries if name > pageToken)
        page = left[: min(int(maxResults), _PAGE)]
        return {
            "kind": "storage#objects",
            "items": [self.describe(name) for name in page if not entries[name]],
            "prefixes": [name for name in page if entries[name]],
            **({"nextPageToken": page[-1]} if left != page else {}),
        }


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def answer(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionError("The client was killed, and its upload is void.")
        with self.server.bucket.lock:
            status, content, headers = self.route(self.server.bucket, body)
        if status >= 400:
            content = {"error": {"code": status, "message": http.HTTPStatus(status).phrase}}
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for header in {"Content-Length": len(content), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = answer

    def route(self, bucket, body):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        match = re.fullmatch(r"(?:/upload|/download)?/storage/v1/b/([^/]+)(/o/?)?(.*)", url.path)
        if not match or match[1] != NAME:
            return 404, b"", {}
        name = unquote(match[3]) or query.get("name", "")
        if query.get("uploadType") == "multipart":
            boundary = self.headers["Content-Type"].split('"')[1].encode()
            about, body = (part.split(b"\n\n", 1)[1] for part in body.split(b"--" + boundary)[1:3])
            name, body = json.loads(about)["name"], body[:-1]
        if status := bucket.watch(self.command, name):
            return status, b"", {}
        if self.command == "POST":
            return self.upload(bucket, name, query, body)
        if not name:
            return 200, bucket.listing(**query) if match[2] else {"name": NAME}, {}
        if name not in bucket.objects:
            return 404, b"", {}
        if self.command == "DELETE":
            del bucket.objects[name]
            bucket.history.append(dict(bucket.objects))
            return 204, b"", {}
        if query.get("alt") != "media":
            return 200, bucket.describe(name), {}
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return 206, bucket.objects[name][int(span[1]) : int(span[2]) + 1], {}
        return 200, bucket.objects[name], {}

    def upload(self, bucket, name, query, body):
        if query.get("uploadType") == "resumable" and "upload_id" not in query:
            bucket.uploads[number := os.urandom(8).hex()] = bytearray()
            return 200, b"", {"Location": f"http://{self.headers['Host']}{self.path}&upload_id={number}"}
        if "upload_id" in query:
            (received := bucket.uploads[query["upload_id"]]).extend(body)
            if self.headers["Content-Range"].rpartition("/")[2] != str(len(received)):
                return 308, b"", {"Range": f"bytes=0-{len(received) - 1}"}
            body = bytes(bucket.uploads.pop(query["upload_id"]))
        bucket.put(name, body)
        return 200, bucket.describe(name), {}

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve_bucket():
    """Yields an empty `gs://bucket`. This process and its children reach it, and never Google.

    A child with an environment of its own needs the variables in the bucket's `environment`.
    """
    import fsspec.config

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
    server.request_queue_size, server.bucket = 64, Bucket()
    server.server_bind()
    server.server_activate()
    server.bucket.environment = {
        "STORAGE_EMULATOR_HOST": f"http://127.0.0.1:{server.server_port}",
        # No credentials are looked for, and no metadata server is asked.
        "FSSPEC_GS_TOKEN": "anon",
        "NO_GCE_CHECK": "true",
        "GCSFS_NO_TELEMETRY": "1",
        # A plain epath.Path would otherwise go through TensorFlow, whose endpoint is fixed.
        "EPATH_USE_TF": "0",
        "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",
    }
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with (
        mock.patch.dict(os.environ, server.bucket.environment),
        mock.patch.dict(fsspec.config.conf, gs={"token": "anon"}),
    ):
        try:
            yield server.bucket
        finally:
            server.shutdown()
            server.server_close()
