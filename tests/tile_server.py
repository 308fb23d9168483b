"""Plain tiles with a grid on them, served on loopback."""

import struct
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LAND, STREET = bytes((224, 223, 210)), bytes((255, 255, 255))


def _tile():
    rows = [
        b"\0" + (STREET * 256 if y % 64 < 3 else (STREET * 3 + LAND * 61) * 4) for y in range(256)
    ]
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", 256, 256, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(rows)),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


class _Handler(BaseHTTPRequestHandler):
    tile = _tile()

    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "image/png")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(self.tile)

    def log_message(self, *arguments):
        pass


class TileServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/{{z}}/{{x}}/{{y}}.png"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
