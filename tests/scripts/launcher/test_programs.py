"""Fetches a tiny package from a conda channel that the test serves."""

import hashlib
import io
import json
import stat
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from scripts.launcher.errors import LaunchError
from scripts.launcher.programs import programs
from tests.support.processes import alive
from tests.support.waiting import eventually

FETCH = [sys.executable, "-c", "from scripts.launcher.programs import programs; print(programs('greeter', '1'))"]
ARCHIVE = "greeter-1.0-0.tar.bz2"


def write_channel(folder):
    record = {"name": "greeter", "version": "1.0", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
    paths = {"paths_version": 1, "paths": [{"_path": "bin/greet", "path_type": "hardlink"}]}
    files = {"info/index.json": json.dumps(record), "info/paths.json": json.dumps(paths), "bin/greet": "hello"}
    (folder / "noarch").mkdir(parents=True)
    with tarfile.open(folder / "noarch" / ARCHIVE, "w:bz2") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    record["sha256"] = hashlib.sha256((folder / "noarch" / ARCHIVE).read_bytes()).hexdigest()
    (folder / "noarch" / "repodata.json").write_text(json.dumps({"packages": {ARCHIVE: record}}))


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith(ARCHIVE):
            self.server.downloads += 1
            self.server.flowing.wait()
        super().do_GET()


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """Holds back the package until `flowing` is set."""
    write_channel(tmp_path / "channel")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "channel")) as server:
        server.downloads, server.flowing = 0, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        monkeypatch.setenv("NETLEDGER_CONDA_CHANNEL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NETLEDGER_CACHE", str(tmp_path / "the cache"))
        yield server
        server.flowing.set()
        server.shutdown()


def test_simultaneous_and_later_starts_share_one_download(channel):
    starts = [subprocess.Popen(FETCH, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    eventually(lambda: channel.downloads)
    channel.flowing.set()
    assert {start.communicate()[0].strip() for start in starts} == {str(programs("greeter", "1"))}
    assert (programs("greeter", "1") / "greet").read_text() == "hello"
    assert channel.downloads == 1


def test_an_interrupted_download_ends_and_is_done_again(channel):
    with subprocess.Popen(FETCH) as start:
        eventually(lambda: channel.downloads)
        family = psutil.Process(start.pid).children(recursive=True)
        start.kill()
    eventually(lambda: not alive(family))
    channel.flowing.set()
    assert (programs("greeter", "1") / "greet").read_text() == "hello"


def test_a_strict_umask_does_not_hide_the_programs_from_the_servers_user(channel):
    channel.flowing.set()
    subprocess.run(FETCH, umask=0o077, check=True)
    folder = programs("greeter", "1")
    assert all(path.stat().st_mode & stat.S_IROTH for path in (folder / "greet", folder, *folder.parents[:2]))


def test_without_a_network_the_error_points_to_the_urls(tmp_path, monkeypatch, closed_port):
    monkeypatch.setenv("NETLEDGER_CONDA_CHANNEL", f"http://me:hunter2@127.0.0.1:{closed_port}")
    monkeypatch.setenv("NETLEDGER_CACHE", str(tmp_path))
    with pytest.raises(LaunchError, match=r"Could not fetch greeter 1.*DATABASE_URL and REDIS_URL") as failure:
        programs("greeter", "1")
    assert "hunter2" not in str(failure.value)
