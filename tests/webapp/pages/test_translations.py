"""Every word that the console shows has its Chinese."""

import re
from html.parser import HTMLParser
from pathlib import Path

from jinja2 import Environment, nodes

import webapp
from core.messages import catalog

ROOT = Path(webapp.__file__).parent
TEMPLATES = {
    str(path.relative_to(ROOT)): Environment(extensions=["jinja2.ext.do"]).parse(path.read_text())
    for path in (ROOT / "templates").rglob("*.html")
}
SAME_IN_BOTH = {"DNS", "DHCP", "CSV", "XLSX", "English", "MAC", "TTL", "URL", "PID", "Kea", "Kea DHCPv4"}


def marked(template):
    for call in template.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in ("_", "_n"):
            yield call.args[call.node.name == "_n"].value


class Words(HTMLParser):
    """What a template's own markup shows or says aloud, apart from its expressions."""

    def __init__(self, template):
        super().__init__()
        self.found = []
        self.feed(" ".join(node.data for node in template.find_all(nodes.TemplateData)))

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if name in ("title", "placeholder", "aria-label", "alt"):
                self.handle_data(value)

    def handle_data(self, text):
        self.found += [word for word in re.findall("[A-Za-z]{2,}", text) if word not in SAME_IN_BOTH]


def test_every_marked_text_of_a_template_is_translated():
    texts = {text for template in TEMPLATES.values() for text in marked(template)}
    assert "Sign in" in texts
    assert sorted(text for text in texts if not catalog("zh").get(text)) == []


def test_no_template_has_words_in_its_markup():
    assert {name: words for name, template in TEMPLATES.items() if (words := Words(template).found)} == {}


def test_no_template_passes_on_a_sentence_that_is_not_marked():
    def unmarked(node):
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and node.node.name in ("_", "_n"):
            return
        if isinstance(node, nodes.Const) and re.match(r"[A-Z][a-z]* [a-z]", str(node.value)):
            yield node.value
        for child in node.iter_child_nodes():
            yield from unmarked(child)

    assert [text for template in TEMPLATES.values() for text in unmarked(template)] == []


def test_scripts_hold_no_text_of_their_own():
    code = re.sub(r"(?m)^\s*//.*", "", "\n".join(path.read_text() for path in (ROOT / "static").glob("*.js")))
    sentences = re.findall(r"""["'`]([A-Z][a-z]+(?: [a-z].*?)?)["'`]""", code)
    assert [text for text in sentences if text not in ("Escape",)] == []
