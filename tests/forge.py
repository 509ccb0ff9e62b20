"""A stand-in for GitHub on the loopback interface: a private git server, and the comments API."""

import json
import os
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "token-for-tests"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
_LOGINS = [f"basic {b64encode(f'{user}:{TOKEN}'.encode()).decode()}" for user in ("x-access-token", "gitlab")]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        forge, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        forge.requests.append((self.command, url.path))
        if forge.scripted:
            status, headers, reply = forge.scripted.pop(0)
        elif url.path.startswith("/api/"):
            status, headers, reply = self.api(url, json.loads(body or "null"))
        else:
            status, headers, reply = self.git(url, body)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = answer

    def git(self, url, body):
        if self.headers.get("Authorization", "").replace("Basic", "basic") not in _LOGINS:
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        request = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], env=os.environ | request, input=body, capture_output=True
        )
        head, _, reply = done.stdout.partition(b"\r\n\r\n")
        return 200, dict(line.split(": ", 1) for line in head.decode().splitlines()), reply

    def api(self, url, body):
        forge, refusal = self.server, (403, {}, {"message": "Resource not accessible by integration"})
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, {"message": "Bad credentials"}
        if url.path == "/api/user":
            return refusal if forge.user == BOT else (200, {}, forge.user)
        if self.command == "GET":
            page = int(parse_qs(url.query).get("page", [1])[0])
            pages = f"{forge.url}{url.path}?page="
            link = f'<{pages}1>; rel="first", <{pages}{page + 1}>; rel="next"'
            headers = {"Link": link} if len(forge.comments) > 100 * page else {}
            return 200, headers, forge.comments[100 * (page - 1) : 100 * page]
        if forge.read_only:
            return refusal
        if self.command == "POST":
            return 201, {}, forge.add_comment(body["body"], forge.user)
        comment = forge.comments[int(url.path.rpartition("/")[2])]
        comment.update(body)
        return 200, {}, comment


class Forge(HTTPServer):
    """Serves the repositories under `root`. Answers in `scripted` are given first, whatever is asked."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.requests, self.scripted, self.comments = [], [], []
        self.user, self.read_only = BOT, False

    def add_comment(self, body, user):
        self.comments.append({"id": len(self.comments), "body": body, "user": user})
        return self.comments[-1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
