import ssl
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import certifi
import pytest

x509 = pytest.importorskip("cryptography.x509", reason="the test makes its own certificate")

CLIENT = """
import sys
import certifi
certifi.where = lambda: sys.argv[2]
import loop_desktop.ui
import asyncio
assert "ssl" not in sys.modules
from loop_desktop.backends.loop_server.api import Api
print(asyncio.run(Api(sys.argv[1]).get("/"))["over"])
"""


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"over": "tls"}')


def key_and_certificate():
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + builder.sign(key, hashes.SHA256()).public_bytes(pem)


def ask_over_https(tmp_path, *, trusted):
    pem = tmp_path / "server.pem"
    pem.write_bytes(key_and_certificate())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), Answer) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        command = [
            sys.executable,
            "-c",
            CLIENT,
            f"https://localhost:{server.server_port}",
            pem if trusted else certifi.where(),
        ]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


def test_the_window_process_reaches_a_server_over_https(tmp_path):
    client = ask_over_https(tmp_path, trusted=True)
    assert client.stdout == "tls\n", client.stderr


def test_an_unknown_certificate_is_named_as_the_cause(tmp_path):
    assert ask_over_https(tmp_path, trusted=False).stderr.strip().endswith("is not trusted.")
