"""Settings that admins change while Netledger runs. They are stored in PostgreSQL."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from core.errors import Invalid
from core.messages import Phrase
from core.spelling import camel_case

OUT_OF_RANGE = Phrase("invalid_base_config", "{field} must be from {least} to {most}.")
TOO_LONG = Phrase("invalid_base_config.length", "{field} may have at most {most} characters.")
BAD_ICON = Phrase("invalid_base_config.icon", "The icon must be a path that starts with /, or a data:image/ URL.")

LONGEST_NAME = 60
LONGEST_ICON = 256 * 1024
RANGES = {
    "runtime_sync_concurrency": (1, 20),
    "dns_record_concurrency": (1, 50),
    "dhcp_scope_concurrency": (1, 50),
    "operation_refresh_delay_seconds": (1, 60),
    "agent_offline_failure_count": (1, 20),
    "agent_connection_timeout_seconds": (1, 20),
    "agent_operation_timeout_seconds": (1, 60),
    "agent_full_sync_timeout_seconds": (60, 600),
    "agent_health_check_interval_minutes": (1, 60),
    "agent_health_check_concurrency": (1, 20),
}


@dataclass(frozen=True)
class Settings:
    site_name: str = "Netledger"
    login_name: str = "Netledger"
    app_name: str = "Netledger"
    app_subtitle: str = "DNS / DHCP Control"
    icon_data: str = "/favicon.svg"
    runtime_sync_concurrency: int = 3
    dns_record_concurrency: int = 3
    dhcp_scope_concurrency: int = 5
    operation_refresh_delay_seconds: int = 10
    agent_offline_failure_count: int = 3
    agent_connection_timeout_seconds: int = 5
    agent_operation_timeout_seconds: int = 20
    agent_full_sync_timeout_seconds: int = 300
    agent_health_check_interval_minutes: int = 1
    agent_health_check_concurrency: int = 1

    def summary(self) -> dict[str, Any]:
        """By the API's names, with a digest in place of an image."""
        values = {camel_case(name): value for name, value in asdict(self).items()}
        if self.icon_data.startswith("data:"):
            values["iconData"] = "sha256:" + hashlib.sha256(self.icon_data.encode()).hexdigest()
        return values


def clean(fields: Mapping[str, Any]) -> Settings:
    """A value that is missing, blank, zero or negative becomes the default."""
    cleaned: dict[str, Any] = {
        name: _number(name, value) if name in RANGES else _text(name, value) for name, value in fields.items() if value
    }
    return Settings(**{name: value for name, value in cleaned.items() if value})


def _number(name: str, value: int) -> int:
    least, most = RANGES[name]
    if value > 0 and not least <= value <= most:
        raise Invalid(OUT_OF_RANGE(field=camel_case(name), least=least, most=most), field=camel_case(name))
    return max(value, 0)


def _text(name: str, value: str) -> str:
    value, most = value.strip(), LONGEST_ICON if name == "icon_data" else LONGEST_NAME
    if len(value) > most:
        raise Invalid(TOO_LONG(field=camel_case(name), most=most), field=camel_case(name))
    # Browsers read //host and /\host as another site.
    if name == "icon_data" and value and not re.match(r"/(?![/\\\s])|data:image/", value):
        raise Invalid(BAD_ICON(), field="iconData")
    return value
