import json
from typing import NamedTuple

from scripts.client import Client


class Event(NamedTuple):
    id: str | None
    type: str
    data: dict


class EventStream:
    """`/api/events`, read as far as a test asks. It opens with `connected` already read."""

    def __init__(self, api, **headers):
        self._client = Client(api.url, api.token)
        self.response = self._client.send("GET", "/api/events", stream=True, headers=headers)
        assert self.response.status_code == 200
        self.lines = (line.decode() for line in self.response.iter_lines(chunk_size=None))
        assert self.next() == (None, "connected", {})

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.response.close()
        self._client.__exit__()

    def next(self, keep_alives=6):
        fields = {}
        for line in self.lines:
            if line.startswith(":"):
                keep_alives -= 1
                assert keep_alives, "no event came"
            elif line:
                name, _, fields[name] = line.partition(": ")
            elif fields:
                return Event(fields.get("id"), fields["event"], json.loads(fields["data"]))
        raise AssertionError("the stream ended")

    def until(self, condition):
        """The events up to and including the first that meets the condition."""
        events = [self.next()]
        while not condition(events[-1]):
            events.append(self.next())
        return events

    def of_task(self, task):
        """Read to the task's last event, and return the data of its own."""

        def is_own(event):
            return event.data["taskId"] == task["id"]

        def is_last(event):
            return is_own(event) and (event.type == "runtime.updated" or event.data["status"] == "failed")

        return [event.data for event in self.until(is_last) if is_own(event)]
