import os
import subprocess
import sys
from pathlib import Path

from tests.support.accounts import is_signed_in, signed_in
from tests.support.audit import entries


def reset(home, *arguments, typed=""):
    """As from another terminal, which knows only the home."""
    command = [Path(sys.executable).with_name("netledger"), "reset-password", *arguments]
    env = {"PATH": os.environ["PATH"], "NETLEDGER_HOME": str(home)}
    return subprocess.run(
        command, env=env, cwd=home, input=typed, capture_output=True, text=True, timeout=120, start_new_session=True
    )


def test_a_locked_out_user_gets_back_in(api, stack):
    ops = signed_in(api, "ops")
    token = ops.post("/api/auth/tokens", {"name": "backup"})["token"]
    api.put(f"/api/settings/users/{ops.id}", {"disabled": True})
    told, revoked = reset(stack.home, "OPS").stdout.splitlines()
    ops.sign_in("ops", told.split()[-1])
    assert (revoked, is_signed_in(api, token)) == ("Revoked API tokens: backup", False)
    assert entries(api, action="settings.user.reset_password")[0]["user"] == "(command line)"

    assert reset(stack.home, "ops", "--ask", typed="typed by hand\n" * 2).returncode == 0
    assert not is_signed_in(api, ops.token)
    ops.sign_in("ops", "typed by hand")


def test_a_wrong_name_or_home_is_named(database, stack, tmp_path):
    assert reset(stack.home, "nobody").stderr == "Error: There is no such user.\n"
    assert "There is no database in" in reset(tmp_path).stderr
    assert list(tmp_path.iterdir()) == []
