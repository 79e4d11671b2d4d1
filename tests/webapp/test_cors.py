import pytest

from core.config import read_config
from webapp.app import create_app


@pytest.fixture
def ask(app, monkeypatch):
    def send(method, path, origin=""):
        monkeypatch.setenv("CORS_ORIGIN", origin)
        monkeypatch.setattr("webapp.cors.config", read_config)
        response = create_app().test_client().open(path, method=method)
        return response.status_code, {name: value for name, value in response.headers if "Access-Control" in name}

    return send


def test_no_other_origin_is_allowed_by_default(ask):
    assert ask("OPTIONS", "/api/dns/records") == (204, {})


def test_the_configured_origin_may_call_the_api_with_a_token_but_not_with_a_cookie(ask):
    for method, status in (("OPTIONS", 204), ("POST", 401)):
        answered, headers = ask(method, "/api/dns/records", "https://NOC.test/")
        assert (answered, headers["Access-Control-Allow-Origin"]) == (status, "https://noc.test")
        assert "Authorization" in headers["Access-Control-Allow-Headers"]
        assert "Access-Control-Allow-Credentials" not in headers
    assert ask("GET", "/login", "*") == (200, {})
