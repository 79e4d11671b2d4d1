"""Embedded Valkey, which speaks the Redis protocol."""

import re
import secrets
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from scripts.launcher.logs import Log
from scripts.launcher.programs import programs
from scripts.launcher.server import EmbeddedServer, free_port, server_account

MAJOR = "9"
# Its advice on memory overcommit concerns saving, which is off.
ALARMING = re.compile(r" # (?!WARNING Memory overcommit|User requested|Valkey is now ready to exit)")


class Valkey(EmbeddedServer):
    """Saves nothing and always starts empty: PostgreSQL holds all that must last."""

    def __init__(self, home: Path, *, tcp: bool = False) -> None:
        log = Log(home / "logs", "valkey", ALARMING)
        program = programs("valkey-server", MAJOR) / "valkey-server"
        sockets = self._make_socket_folder()
        settings = {"unixsocket": f"{sockets}/valkey", "port": "0", "save": '""'}
        login = ""
        if tcp:
            settings |= {"bind": "127.0.0.1", "port": str(free_port()), "requirepass": secrets.token_hex(16)}
            login = f":{settings['requirepass']}@"
            self.tcp_url = f"redis://{login}127.0.0.1:{settings['port']}/0"
        self.url = f"unix://{login}{settings['unixsocket']}"
        # A file, since every user can read a command line.
        file = sockets / "valkey.conf"
        file.write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        file.chmod(0o644)
        super().__init__("valkey", [str(program), str(file)], {}, log, cwd=sockets, **server_account())

    def ready(self) -> bool:
        try:
            return ping_redis(self.url)
        except redis.RedisError:
            return False


def ping_redis(url: str) -> bool:
    with redis.Redis.from_url(url, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0)) as client:
        return bool(client.ping())
