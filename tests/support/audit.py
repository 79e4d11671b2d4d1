import json


def entries(api, **query):
    """Audit entries, oldest first, with their details read."""
    return [entry | {"detail": json.loads(entry["detail"])} for entry in api.items("/api/audit", sort="ts", **query)]
