"""What a name says about its value, and what a value says about itself."""

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    PASSWORD = auto()  # any value is secret
    KEY = auto()  # any value but a file's name
    QUALIFIED = auto()  # such as TOKEN_GITHUB: any value but a file's name or a quantity
    DOUBTFUL = auto()  # such as `key`: only a value that looks made up


STEMS = (
    *("pass", "pw", "secret", "token", "key", "auth", "cred", "cookie", "session", "sessid", "sig", "communit"),
    *("psk", "密", "口令", "令牌"),
)
SHORT_NAMES = ("pin", "pat", "otp", "totp", "jwt", "salt", "sas", "pswd", "psw")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|密码|密碼|密钥|口令|令牌")
_PASSWORD = re.compile(r".*(?:pass(?:word|wd|wort|phrase|code)?|pwd?|pswd?|密码|密碼|口令)|passin|passout|passwords")
_KEY = re.compile(
    r".*(?:secret|token|psk|密钥|令牌|(?:api|access|secret|private|account|shared|master|encrypt(?:ion)?|licen[cs]e"
    r"|signing|auth|app|application|client|subscription|session|admin|agent|hmac|aes|tsig|unseal|storage|priv|functions"
    r"|activation|write|deploy|crypto|cipher|jwt|service|webhook|consumer|enrollment|recovery)keys?)"
)
_OTHER_KEYS = {"credential", "credentials", "creds", "community", "rocommunity", "rwcommunity", "masterauth"}
_DOUBTFUL = re.compile(r".*(?:key|auth|cookie|sessid|sessionid)|sig|signature|session|secrets|tokens|cred")
_ORDINARY = re.compile(
    r"(?:by|com|sur|tres|over|under|ask|multi|single|one|two|first|second|low|high|band|render|proxy(?=_)"
    r"|(?:mon|tur|hoc|don|hot|public|pub|host|primary|foreign|sort|partition|cache|routing)(?=key)"
    r"|(?:next|page|continuation|eos|bos|pad|per|max)(?=token))(?:pass|key|token)|oldpwd|nopasswd|chpasswd|htpasswd"
)
_SWITCHES = {"no", "ask", "skip", "prompt", "use", "show", "disable", "allow", "without"}
_UPSTREAMS = {"proxy", "fastcgi", "uwsgi", "grpc", "scgi"}
# After the word for a secret, these make the name one of a setting about secrets.
_ABOUT = re.compile(
    r"(?:file(?:name)?|path|dir(?:ectory)?|folder|stdin|fd|env|var(?:iable)?|cmd|command|script|helper|provider|prompt"
    r"|ttl|timeout|lifetime|duration|age|interval|period|expir[a-z]*|validity|refresh|renew[a-z]*|rotation|length|len"
    r"|size|count|limit|min|max|policy|type|mode|method|format|algorithm|alg|encoding|encoder|encryption|store|backend"
    r"|name|namespace|id|arn|ref|url|uri|endpoint|host|port|server|issuer|audience|scope|header|field|param|prefix"
    r"|authentication|required|enabled?|disabled?|reset|change[ds]?|check|cache|bucket|source|location|version|user"
    r"|username|attempt|history|complexity|manager|service|review|webhook|plugin|class|region|usage|budget|through)s?"
)

_EMPTY = re.compile(r"(?:true|false|yes|no|on|off|none|null|nil|\(null\)|<(?:nil|empty|none|not set)>|\**)", re.I)
_REFERENCE = re.compile(r"/run/secrets/[\w./-]+|file:/.+|env:[A-Z_]+|fd:\d+|stdin")
_QUANTITY = re.compile(r"[\d.]+[a-zA-Z]{0,3}")
_FILE = re.compile(
    r"(?:@|file:/*)?(?:[.~]{1,2}[/\\]|[A-Za-z]:\\|\\\\|/(?:etc|var|run|home|opt|usr|srv|tmp|root|mnt|data|dev|app)\b).*"
    r"|[\w./\\@:-]*\.(?:pem|key|crt|cer|der|p12|pfx|jks|json|ya?ml|txt|conf|cfg|ini|env|gpg|pub|keytab)"
    r"|/(?:certs?|ssl|tls|keys?|secrets?|conf(?:ig)?|mnt|Users)/.*"
)
_IDENTIFIER = re.compile(r"(?:[A-Za-z]*+\d*+(?:[-_./:=,@]|$))++")
_PROSE = re.compile(
    r"(?:the|a|an|is|not|can(?:not|'t)?|could|must|unable|invalid|incorrect|wrong|bad|missing|empty|required|expired"
    r"|failed|error|unknown|unexpected|permission|access|connection|context|authentication|password|token|too|open"
    r"|read|dial|timeout|timed|denied|unauthorized|forbidden|signature|user|command|rpc|get|post|eof)[.:,]?",
    re.I,
)


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or (name.startswith("-") and len(words) > 1 and words[0] in _SWITCHES):
        return None
    if words[-1] == "pass" and name.islower() and "_" in name and words[0] in _UPSTREAMS:
        return None
    for position in reversed(range(len(words))):
        word, pair = words[position], "".join(words[max(position - 1, 0) : position + 1])
        last = position == len(words) - 1
        if _ORDINARY.fullmatch(word) or _ORDINARY.fullmatch(pair):
            return None
        if _PASSWORD.fullmatch(word):
            return Kind.PASSWORD if last else Kind.DOUBTFUL if word == "pass" else Kind.QUALIFIED
        if _KEY.fullmatch(word) or word in _OTHER_KEYS or (word.startswith("key") and _KEY.fullmatch(pair)):
            return Kind.KEY if last else Kind.QUALIFIED
        if last and word in ("pin", "otp"):
            return Kind.DOUBTFUL if len(words) == 1 else Kind.KEY
        if pair == "keymaterial":
            return Kind.KEY
        if pair in ("secretid", "sessionid"):
            return Kind.DOUBTFUL
        if _ABOUT.fullmatch(word):
            return None
    if name.endswith("_KEY"):
        return Kind.QUALIFIED
    return Kind.DOUBTFUL if _DOUBTFUL.fullmatch(words[-1]) or words[-1] in SHORT_NAMES else None


def is_secret(kind: Kind, value: str) -> bool:
    if _EMPTY.fullmatch(value):
        return False
    if kind is Kind.PASSWORD:
        return not _REFERENCE.fullmatch(value)
    if is_file(value):
        return False
    if kind is Kind.DOUBTFUL:
        return looks_made_up(value)
    return kind is Kind.KEY or not _QUANTITY.fullmatch(value)


def is_file(value: str) -> bool:
    return bool(_FILE.fullmatch(value))


def is_prose(word: str) -> bool:
    """Whether the word after `token:` starts an explanation."""
    return bool(_PROSE.fullmatch(word))


def looks_made_up(value: str) -> bool:
    """Letters and digits mixed, unlike `orders-v2`, `sha256` or an address."""
    return len(value) >= 8 and any(map(str.isdigit, value)) and not _IDENTIFIER.fullmatch(value) and "://" not in value
