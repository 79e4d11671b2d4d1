import importlib
import pkgutil
from string import Formatter

import pytest

from core.messages import TEMPLATES, Message, Phrase, catalog


@pytest.fixture(scope="module", autouse=True)
def _every_phrase_is_declared():
    for package in map(importlib.import_module, ("actors", "core", "db", "schedules", "webapp")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith(("db.migrations", "webapp.wsgi")):
                importlib.import_module(module.name)


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_phrase_has_a_chinese_translation_with_the_same_placeholders():
    chinese = catalog("zh")
    assert [code for code, english in TEMPLATES.items() if not chinese.get(english)] == []
    assert [english for english in chinese if placeholders(english) != placeholders(chinese[english])] == []


def test_a_stored_message_reads_in_any_language_with_the_one_inside_it():
    reason = Message("no_answer", {"seconds": 5})
    stored = Message.from_json(Message("agent_offline", {"server": "{dc1}", "reason": reason}).to_json())
    assert stored.text("en").startswith("{dc1} is offline. The server did not finish answering within 5 s.")
    assert stored.text("zh").startswith("{dc1} 已离线。服务器未在 5 秒内")


def test_two_phrases_cannot_share_a_code():
    with pytest.raises(ValueError, match="no_answer"):
        Phrase("no_answer", "Something else")
