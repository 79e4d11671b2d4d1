from actors.findings import make_pass
from tests.support.waiting import eventually


def check():
    """Make a pass now, without waiting for a worker to find a quiet moment."""
    return eventually(make_pass)


def found(api, **query):
    """Each finding's kind and subject, after a pass."""
    check()
    return sorted((finding["kind"], finding["subject"]) for finding in api.items("/api/findings", **query))


def refreshed(api, **query):
    api.refresh()
    return found(api, **query)
