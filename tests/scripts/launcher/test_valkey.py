import stat

import psutil
import pytest
import redis

from scripts.launcher.valkey import Valkey, ping_redis


def test_it_comes_back_empty_at_the_same_url(home):
    with Valkey(home) as server, redis.Redis.from_url(server.url) as client:
        client.set("key", 1)
        server.restart()
        assert client.dbsize() == 0
        client.set("key", 1)
        server.kill()
        assert not server.ready()
        server.start()
        assert client.dbsize() == 0


def test_it_listens_only_in_a_private_folder(home):
    with Valkey(home) as server:
        assert psutil.Process(server.pids[0]).net_connections("inet") == []
        assert stat.S_IMODE(server.scratch.stat().st_mode) == 0o700


def test_tcp_needs_the_password(home):
    with Valkey(home, tcp=True) as server:
        assert ping_redis(server.tcp_url)
        with pytest.raises(redis.AuthenticationError):
            ping_redis("redis://" + server.tcp_url.partition("@")[2])
