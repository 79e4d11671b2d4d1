"""A small client of Netledger's HTTP API."""

import time
from collections.abc import Callable
from typing import Any, Self

import requests

FINISHED = ("completed", "failed")


def registration(agent: Any) -> dict[str, str]:
    """What `POST /api/servers` takes for a simulated agent."""
    return {"name": agent.name, "role": agent.role, "agentUrl": agent.url, "apiKey": agent.key}


class ApiError(Exception):
    """The API refused a request. `code` is the `error` field of its answer, or empty if there was none."""

    def __init__(self, response: requests.Response) -> None:
        try:
            self.body: dict[str, Any] = response.json()
        except ValueError:
            self.body = {}
        self.status = response.status_code
        self.code: str = self.body.get("error", "")
        message = self.body.get("message", response.reason)
        super().__init__(f"{response.request.method} {response.request.path_url}: {self.status} {message}")


class Client:
    """Paths start with `/api/`. For one thread at a time: give other threads `Client(url, client.token)`."""

    def __init__(self, url: str, token: str | None = None, timeout: float = 60) -> None:
        self.url = url.rstrip("/")
        self.token = token
        self._timeout = timeout
        self._session = requests.Session()
        self._session.trust_env = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def sign_in(self, username: str, password: str) -> Self:
        self.token = self.post("/api/auth/login", {"username": username, "password": password})["token"]
        return self

    def send(self, method: str, path: str, **options: Any) -> requests.Response:
        """The response as it is, whatever its status. Takes the options of `requests`."""
        login = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        options["headers"] = login | options.get("headers", {})
        options.setdefault("timeout", self._timeout)
        return self._session.request(method, self.url + path, **options)

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """The JSON of the answer. Raises `ApiError` for a status of 400 or more."""
        response = self.send(method, path, json=body, params=query)
        if not response.ok:
            raise ApiError(response)
        return response.json() if response.content else None

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, **query)

    def post(self, path: str, body: Any = None, **query: Any) -> Any:
        return self.call("POST", path, body, **query)

    def put(self, path: str, body: Any, **query: Any) -> Any:
        return self.call("PUT", path, body, **query)

    def delete(self, path: str, **query: Any) -> Any:
        return self.call("DELETE", path, **query)

    def wait_for(self, task: dict[str, Any], timeout: float = 120) -> dict[str, Any]:
        """Poll a task until it has completed or failed, and return it. Raises `TimeoutError`."""
        return self._poll(f"/api/refresh/tasks/{task['id']}", lambda now: now["status"] in FINISHED, timeout)

    def refresh(self, kind: str = "runtime.refresh.all", timeout: float = 120) -> dict[str, Any]:
        """Refresh every server, and return the finished task."""
        return self.wait_for(self.post("/api/refresh", {"type": kind}), timeout)

    def run_hosts(self, run_type: str, timeout: float = 120) -> dict[str, Any]:
        """Start a `collect` or `sync` run, and return it once it has ended. Raises `TimeoutError`."""
        run = self.post(f"/api/hosts/{run_type}")
        return self._poll(f"/api/hosts/runs/{run['id']}", lambda now: now["finished_at"], timeout)

    def _poll(self, path: str, has_ended: Callable[[Any], object], timeout: float) -> dict[str, Any]:
        deadline = time.monotonic() + timeout
        answer: dict[str, Any]
        while not has_ended(answer := self.get(path)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"It has not ended after {timeout:g} s: {answer}")
            time.sleep(0.05)
        return answer
