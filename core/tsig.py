"""A TSIG key, in the spellings that DNS tools print."""

import base64
import re
from dataclasses import dataclass, field

from core.errors import Invalid
from core.messages import Phrase

BAD_KEY = Phrase(
    "invalid_server.tsig_key",
    "Give the TSIG key as algorithm:name:secret, with the secret in Base64, or paste what tsig-keygen printed.",
)
BAD_ALGORITHM = Phrase("invalid_server.tsig_algorithm", "The TSIG algorithm must be one of {choices}.")

ALGORITHMS = ("hmac-sha256", "hmac-sha384", "hmac-sha512", "hmac-sha224", "hmac-sha1", "hmac-md5")
_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_STATEMENT = re.compile(r'key\s+"?([^\s"{]+)"?\s*\{([^{}]*)\}\s*;?', re.IGNORECASE)
_CLAUSE = re.compile(r'(algorithm|secret)\s+"?([^";]+)"?\s*;', re.IGNORECASE)


@dataclass(frozen=True)
class TsigKey:
    algorithm: str
    name: str
    secret: bytes = field(repr=False)

    def spelled(self) -> str:
        return f"{self.algorithm}:{self.name}:{base64.b64encode(self.secret).decode()}"


def parse_key(text: str) -> TsigKey:
    """Reads `[algorithm:]name:secret`, as `dig -y` takes it, or a `key` statement of named.conf."""
    parts = text.split(":")
    if statement := _STATEMENT.fullmatch(text.strip()):
        clauses = {word.lower(): value for word, value in _CLAUSE.findall(statement[2])}
        parts = [clauses.get("algorithm", ""), statement[1], clauses.get("secret", "")]
    try:
        algorithm, name, encoded = [ALGORITHMS[0], *parts] if len(parts) == 2 else parts
        secret = base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError:
        raise Invalid(BAD_KEY(), field="apiKey") from None
    algorithm, name = (word.strip().lower().removesuffix(".") for word in (algorithm, name))
    if not secret or not _NAME.fullmatch(name):
        raise Invalid(BAD_KEY(), field="apiKey")
    if algorithm not in ALGORITHMS:
        raise Invalid(BAD_ALGORITHM(choices=", ".join(ALGORITHMS)), field="apiKey")
    return TsigKey(algorithm, name, secret)
