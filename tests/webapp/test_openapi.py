"""Generated requests, valid or not, get no 500 and no reply that breaks the OpenAPI document."""

import subprocess
import sys
from pathlib import Path

from scripts.fleet import Fleet
from scripts.fleet.demo import build_demo
from scripts.launcher.stack import Stack
from tests.conftest import ENVIRONMENT
from tests.support.api import PASSWORD, Api

CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"
# The stream never ends, and signing out would end the test's own access.
LEFT_OUT = r"^/api/(events|auth/logout)$"


def real_ids(api, fleet):
    """So that requests get past the 404s."""
    for agent in fleet.agents.values():
        api.synced(agent)
    state = api.get("/api/state")
    ids = {f"{kind[:-1]}_id": state[kind][0]["id"] for kind in state if kind != "audit"}
    return ids | {
        "task_id": api.refresh()["id"],
        "ip": state["leases"][0]["ip"],
        "change_id": api.items("/api/changes")[0]["id"],
        "region_id": api.post("/api/regions", {"name": "east", "sourceUrl": fleet.add_region("own").url})["id"],
        "role_id": api.post("/api/settings/roles", {"key": "own", "name": "Own", "permissions": ["dns.read"]})["id"],
    }


def test_schemathesis_finds_nothing(tmp_path, pytestconfig):
    with Fleet() as fleet, Fleet() as other:
        build_demo(fleet)
        # Generated URLs become servers, regions and webhooks, which the workers would call.
        confined = {"PYTHONPATH": str(Path(__file__).with_name("confined")), "ONLY_PORT": str(fleet.port)}
        with Stack(tmp_path / "home", env=ENVIRONMENT | confined) as stack, Api(stack.url) as api:
            api.sign_in("admin", PASSWORD)
            probe = api.post("/api/servers/probe", {"role": "DNS", "agentUrl": other.add_dns("outside").url})
            assert "only the test's own server" in probe["detail"]
            ids = "".join(f'"path.{name}" = "{value}"\n' for name, value in real_ids(api, fleet).items())
            (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{ids}")
            (tmp_path / "openapi.json").write_bytes(api.send("GET", "/api/openapi.json").content)

            command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", "--url", stack.url]
            command += ["--header", f"Authorization: Bearer {api.token}", "--checks", CHECKS, "--seed", "1"]
            command += ["--exclude-path-regex", LEFT_OUT, "--phases", "coverage,fuzzing", "--max-redirects", "0"]
            command += ["--max-examples", str(pytestconfig.getoption("--examples")), "--generation-database", "none"]
            command += ["--suppress-health-check", "all", "--request-timeout", "60", "--no-color", "--no-shrink"]
            # Deletions come last, so that the other requests find their rows.
            for methods in ("--exclude-method", "--include-method"):
                result = subprocess.run([*command, methods, "DELETE"], cwd=tmp_path, check=False)
                assert result.returncode == 0
            assert api.get("/api/auth/me")["username"], "the requests were signed in to the end"
