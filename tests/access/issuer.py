"""An OpenID Connect issuer on a loopback port."""

import json
import time
from http.server import BaseHTTPRequestHandler

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.loopback import Loopback


class Issuer(Loopback):
    def __init__(self):
        super().__init__(_Handler)
        self.key = self.new_key()

    def token(self, **changes):
        """A claim that is None is left out."""
        claims = {"iss": self.url, "aud": "citewell", "sub": "u1", "exp": int(time.time()) + 600} | changes
        return self.sign({name: value for name, value in claims.items() if value is not None}, self.key)

    @staticmethod
    def new_key():
        return rsa.generate_private_key(65537, 2048)

    @staticmethod
    def sign(claims, key):
        return jwt.encode(claims, key, "RS256", {"kid": "k"})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server
        key = jwt.algorithms.RSAAlgorithm.to_jwk(issuer.key.public_key(), as_dict=True) | {"kid": "k"}
        pages = {
            "/.well-known/openid-configuration": {"issuer": issuer.url, "jwks_uri": f"{issuer.url}/keys"},
            "/keys": {"keys": [key]},
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(pages[self.path]).encode())

    def log_message(self, *_):
        pass
