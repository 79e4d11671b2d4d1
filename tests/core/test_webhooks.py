import pytest

from core import servers
from core.errors import Invalid
from core.webhooks import clean_url


def test_a_url_keeps_its_query_and_last_slash_but_gets_one_spelling():
    assert clean_url(" HTTPS://Hooks.Example.TEST:443/A/?b=%20c#part") == "https://hooks.example.test/A/?b=%20c"


def test_an_address_that_no_server_may_have_is_refused_for_a_webhook_too(monkeypatch):
    monkeypatch.setattr(servers, "is_forbidden_address", lambda host: host == "127.0.0.9")
    with pytest.raises(Invalid) as refusal:
        clean_url("http://127.0.0.9/in")
    assert (refusal.value.message.code, refusal.value.details) == ("invalid_agent_url.address", {"field": "url"})
