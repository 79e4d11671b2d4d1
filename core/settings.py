"""Settings that admins change while Netledger runs. They are stored in PostgreSQL."""

from dataclasses import dataclass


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
