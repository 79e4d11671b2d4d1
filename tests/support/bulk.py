import csv
import io

from tests.support.waiting import eventually


class Bulk:
    """The dry run of a file."""

    def __init__(self, api, data, subject="dns", **query):
        self.api = api
        data = data.encode() if isinstance(data, str) else data
        response = api.send("POST", f"/api/{subject}/bulk-changes", data=data, params=query)
        assert response.status_code == 201, response.text
        self.id, self.verdicts = response.json()["id"], response.json()["verdicts"]
        self.ignored = response.json()["ignoredColumns"]
        self.path = f"/api/{subject}/bulk-changes/{self.id}"

    def rows(self):
        return self.api.items(f"{self.path}/rows", sort="row")

    def column(self, name):
        return [row.get(name) for row in self.rows()]

    def start(self, **body):
        self.api.post(f"{self.path}/apply", body)
        return self

    def wait(self):
        return eventually(lambda: "finishedAt" in (change := self.api.get(self.path)) and change, 120)

    def run(self, **body):
        return self.start(**body).wait()


def exported(api, path):
    return api.send("GET", path, params={"format": "csv"}).content


def edited(data, **cells_by_name):
    """An export, with a column for the action and other cells in the rows that have these names."""
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    file = io.StringIO()
    writer = csv.DictWriter(file, [*rows[0], "action"])
    writer.writeheader()
    writer.writerows(row | cells_by_name.get(row["name"], {}) for row in rows)
    return file.getvalue()
