"""Create the schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "audit",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("ts", sa.DateTime(timezone=True), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("ip_address", sa.Text(), nullable=True),
        sa.Column("module", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("detail", postgresql.JSONB(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("audit_pkey")),
    )
    op.create_index(op.f("audit_ts_idx"), "audit", ["ts"], unique=False)
    op.create_table(
        "bulk_changes",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("verdicts", postgresql.JSONB(), nullable=False, comment="How many rows have each"),
        sa.Column("ignored_columns", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=True, comment="Who applied it or, until then, who uploaded it"),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("ip_address", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("bulk_changes_pkey")),
    )
    op.create_index(op.f("bulk_changes_status_idx"), "bulk_changes", ["status"], unique=False)
    op.create_table(
        "changes",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("server_id", sa.Uuid(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=True, comment="Null for a server's first sync"),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=False, comment="The read that showed it"),
        sa.Column(
            "previous_read_at",
            sa.DateTime(timezone=True),
            nullable=True,
            comment="The last read that did not, where that is known",
        ),
        sa.Column("subject", sa.BigInteger(), nullable=True, comment="Finds the same change on a DNS replica"),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=True),
        sa.Column("after", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("changes_pkey")),
    )
    op.create_index(op.f("changes_kind_read_at_id_idx"), "changes", ["kind", "read_at", "id"], unique=False)
    op.create_index(op.f("changes_read_at_id_idx"), "changes", ["read_at", "id"], unique=False)
    op.create_index(op.f("changes_server_id_read_at_id_idx"), "changes", ["server_id", "read_at", "id"], unique=False)
    op.create_index(
        op.f("changes_subject_read_at_idx"),
        "changes",
        ["subject", "read_at"],
        unique=False,
        postgresql_where=sa.text("subject IS NOT NULL"),
    )
    op.create_index(op.f("changes_target_id_read_at_id_idx"), "changes", ["target_id", "read_at", "id"], unique=False)
    op.create_table(
        "delayed_refreshes",
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("target_id", name=op.f("delayed_refreshes_pkey")),
    )
    op.create_table(
        "exclusions",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False, cache=100), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("start_ip", postgresql.INET(), nullable=False),
        sa.Column("end_ip", postgresql.INET(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("exclusions_pkey")),
    )
    op.create_index(op.f("exclusions_target_id_idx"), "exclusions", ["target_id"], unique=False)
    op.create_table(
        "exclusions_history",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("start_ip", postgresql.INET(), nullable=False),
        sa.Column("end_ip", postgresql.INET(), nullable=False),
    )
    op.create_index(op.f("exclusions_history_id_idx"), "exclusions_history", ["id"], unique=False)
    op.create_index(
        op.f("exclusions_history_target_id_until_idx"), "exclusions_history", ["target_id", "until"], unique=False
    )
    op.create_table(
        "finding_checks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column(
            "mark",
            sa.Text(),
            nullable=False,
            comment="Stands for what it read. While that is the same, so is its result",
        ),
        sa.Column("checked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("took", sa.Interval(), nullable=False),
        sa.Column(
            "expires_at",
            sa.DateTime(timezone=True),
            nullable=True,
            comment="When time alone may have changed its result",
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("finding_checks_pkey")),
    )
    op.create_table(
        "findings",
        sa.Column("id", sa.Uuid(), nullable=False, comment="A hash of what it is about"),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("network", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("address", postgresql.INET(), nullable=True),
        sa.Column("other", sa.Text(), nullable=False),
        sa.Column("evidence", postgresql.JSONB(), nullable=False),
        sa.Column(
            "witnesses", postgresql.ARRAY(sa.BigInteger()), nullable=False, comment="The targets that it rests on"
        ),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=False),
        sa.Column(
            "due_at",
            sa.DateTime(timezone=True),
            nullable=False,
            comment="It is raised once every witness has been read since",
        ),
        sa.Column("raised_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("dismissed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("dismissed_by", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("findings_pkey")),
    )
    op.create_index(
        op.f("findings_due_at_idx"), "findings", ["due_at"], unique=False, postgresql_where=sa.text("raised_at IS NULL")
    )
    op.create_table(
        "heartbeats",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("queues", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("threads", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("heartbeats_pkey")),
    )
    op.create_table(
        "host_config",
        sa.Column("id", sa.Boolean(), nullable=False),
        sa.Column("config", postgresql.JSONB(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("host_config_pkey")),
    )
    op.create_table(
        "host_periods",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("region_id", sa.Uuid(), nullable=False),
        sa.Column("address", postgresql.INET(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mac", sa.Text(), nullable=False),
        sa.Column("listeners", postgresql.JSONB(), nullable=False),
        sa.Column("first_observed", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_observed", sa.DateTime(timezone=True), nullable=False),
        sa.Column(
            "ended_at",
            sa.DateTime(timezone=True),
            nullable=True,
            comment="When it was first seen changed, or found silent",
        ),
        sa.Column(
            "unwatched",
            sa.Boolean(),
            server_default="false",
            nullable=False,
            comment="It ended with a deletion or a gap in the samples, and with no change",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("host_periods_pkey")),
    )
    op.create_index(
        op.f("host_periods_address_first_observed_idx"), "host_periods", ["address", "first_observed"], unique=False
    )
    op.create_index(
        op.f("host_periods_ended_at_idx"),
        "host_periods",
        ["ended_at"],
        unique=False,
        postgresql_where=sa.text("ended_at IS NOT NULL"),
    )
    op.create_index(
        "host_periods_open_key",
        "host_periods",
        ["region_id", "address"],
        unique=True,
        postgresql_where=sa.text("ended_at IS NULL"),
    )
    op.create_table(
        "host_processes",
        sa.Column("host_id", sa.BigInteger(), nullable=False),
        sa.Column("pid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("arg", sa.Text(), nullable=False),
        sa.Column("exe", sa.Text(), nullable=False),
        sa.Column("cwd", sa.Text(), nullable=False),
        sa.Column("ports", postgresql.ARRAY(sa.Integer()), nullable=False, comment="The TCP ports that it listens on"),
    )
    op.create_index(op.f("host_processes_host_id_idx"), "host_processes", ["host_id"], unique=False)
    op.create_table(
        "host_runs",
        sa.Column("id", sa.Uuid(), nullable=False, comment="Its task's, whose row is the run's lock"),
        sa.Column("run_type", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason_code", sa.Text(), nullable=False),
        sa.Column("config_version", sa.Integer(), nullable=False),
        sa.Column("summary", postgresql.JSONB(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("deadline_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("host_runs_pkey")),
    )
    op.create_index(
        op.f("host_runs_run_type_finished_at_id_idx"), "host_runs", ["run_type", "finished_at", "id"], unique=False
    )
    op.create_index(op.f("host_runs_started_at_idx"), "host_runs", ["started_at"], unique=False)
    op.create_table(
        "hosts",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("region_id", sa.Uuid(), nullable=False),
        sa.Column("address", postgresql.INET(), nullable=False),
        sa.Column(
            "name", sa.Text(), nullable=False, comment="As the host reports it, or else as its region's list has it"
        ),
        sa.Column("mac", sa.Text(), server_default="", nullable=False, comment="12 hex digits in lower case, or empty"),
        sa.Column("os_type", sa.Text(), nullable=False),
        sa.Column("facts", postgresql.JSONB(), server_default="{}", nullable=False),
        sa.Column("organization", sa.Text(), server_default="", nullable=False),
        sa.Column(
            "expected",
            sa.Boolean(),
            server_default="false",
            nullable=False,
            comment="On its region's list at the last sync",
        ),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), server_default="", nullable=False, comment="For admins only"),
        sa.Column(
            "listeners",
            postgresql.JSONB(),
            server_default="[]",
            nullable=False,
            comment="name, exe and ports of each listening program. For admins only",
        ),
        sa.Column("process_digest", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("snapshot_id", sa.BigInteger(), nullable=True, comment="The last one that had a sample of it"),
        sa.Column("first_observed", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_observed", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("hosts_pkey")),
    )
    op.create_index(op.f("hosts_address_idx"), "hosts", ["address"], unique=False)
    op.create_index(op.f("hosts_region_id_address_idx"), "hosts", ["region_id", "address"], unique=True)
    op.create_table(
        "installation",
        sa.Column("only_row", sa.Boolean(), nullable=False),
        sa.Column(
            "key_fingerprint", sa.Text(), nullable=False, comment="Of the secret key that encrypts the credentials"
        ),
        sa.Column(
            "tables",
            postgresql.ARRAY(sa.Text()),
            nullable=False,
            comment="Netledger's own, for a backup or restore by any other release",
        ),
        sa.CheckConstraint("only_row", name="installation_only_row_check"),
        sa.PrimaryKeyConstraint("only_row", name=op.f("installation_pkey")),
    )
    op.create_table(
        "lanes",
        sa.Column("resource", sa.Uuid(), nullable=False),
        sa.Column("slot", sa.Integer(), nullable=False),
        sa.Column("token", sa.Uuid(), nullable=False),
        sa.Column("lease_until", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("resource", "slot", name=op.f("lanes_pkey")),
        sa.UniqueConstraint("token", name=op.f("lanes_token_key")),
    )
    op.create_table(
        "leases",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False, cache=100), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ip", postgresql.INET(), nullable=False),
        sa.Column("mac", sa.Text(collation="C"), nullable=False),
        sa.Column("hostname", sa.Text(collation="C"), nullable=False),
        sa.Column("state", sa.Text(collation="C"), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("leases_pkey")),
    )
    op.create_index("leases_hostname_idx", "leases", [sa.literal_column("lower(hostname)")], unique=False)
    op.create_index(op.f("leases_mac_idx"), "leases", ["mac"], unique=False)
    op.create_index(op.f("leases_target_id_ip_idx"), "leases", ["target_id", "ip"], unique=False)
    op.create_table(
        "leases_history",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ip", postgresql.INET(), nullable=False),
        sa.Column("mac", sa.Text(collation="C"), nullable=False),
        sa.Column("hostname", sa.Text(collation="C"), nullable=False),
        sa.Column("state", sa.Text(collation="C"), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
    )
    op.create_index(
        "leases_history_hostname_idx", "leases_history", [sa.literal_column("lower(hostname)")], unique=False
    )
    op.create_index(op.f("leases_history_id_idx"), "leases_history", ["id"], unique=False)
    op.create_index(op.f("leases_history_mac_idx"), "leases_history", ["mac"], unique=False)
    op.create_index(op.f("leases_history_target_id_ip_idx"), "leases_history", ["target_id", "ip"], unique=False)
    op.create_index(op.f("leases_history_target_id_until_idx"), "leases_history", ["target_id", "until"], unique=False)
    op.create_table(
        "notifications",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("title", postgresql.JSONB(), nullable=False),
        sa.Column("message", postgresql.JSONB(), nullable=False),
        sa.Column("source_type", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("details", postgresql.JSONB(), nullable=False),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("dismissed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("notifications_pkey")),
    )
    op.create_index(
        "notifications_open_key",
        "notifications",
        ["source_type", "source_id"],
        unique=True,
        postgresql_where=sa.text("dismissed_at IS NULL AND read_at IS NULL"),
    )
    op.create_index(
        "notifications_shown_idx",
        "notifications",
        ["source_type", "source_id"],
        unique=False,
        postgresql_where=sa.text("dismissed_at IS NULL"),
    )
    op.create_table(
        "records",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False, cache=100), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("value", sa.Text(collation="C"), nullable=False),
        sa.Column("ttl", sa.BigInteger(), nullable=False),
        sa.Column("address", postgresql.INET(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("records_pkey")),
    )
    op.create_index(
        op.f("records_address_idx"),
        "records",
        ["address"],
        unique=False,
        postgresql_where=sa.text("address IS NOT NULL"),
    )
    op.create_index(
        "records_target_id_name_idx", "records", ["target_id", sa.literal_column("lower(name)"), "id"], unique=False
    )
    op.create_table(
        "records_history",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("value", sa.Text(collation="C"), nullable=False),
        sa.Column("ttl", sa.BigInteger(), nullable=False),
        sa.Column("address", postgresql.INET(), nullable=True),
    )
    op.create_index(
        op.f("records_history_address_idx"),
        "records_history",
        ["address"],
        unique=False,
        postgresql_where=sa.text("address IS NOT NULL"),
    )
    op.create_index(op.f("records_history_id_idx"), "records_history", ["id"], unique=False)
    op.create_index(
        "records_history_target_id_name_idx",
        "records_history",
        ["target_id", sa.literal_column("lower(name)")],
        unique=False,
    )
    op.create_index(
        op.f("records_history_target_id_until_idx"), "records_history", ["target_id", "until"], unique=False
    )
    op.create_table(
        "regions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("network", sa.Text(), nullable=False, comment="Addresses join only within one"),
        sa.Column("source_url", sa.Text(), nullable=False),
        sa.Column("selector", sa.Text(), nullable=False),
        sa.Column("encrypted_authorization", sa.Text(), nullable=True),
        sa.Column("tls_insecure", sa.Boolean(), nullable=False),
        sa.Column("source_version", sa.Integer(), nullable=False, comment="A read of an earlier one is not stored"),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("deleted_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("regions_pkey")),
    )
    op.create_index(
        "regions_name_key",
        "regions",
        [sa.literal_column("lower(name)")],
        unique=True,
        postgresql_where=sa.text("deleted_at IS NULL"),
    )
    op.create_table(
        "reservations",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False, cache=100), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ip", postgresql.INET(), nullable=False),
        sa.Column("mac", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("description", sa.Text(collation="C"), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("reservations_pkey")),
    )
    op.create_index(op.f("reservations_ip_idx"), "reservations", ["ip"], unique=False)
    op.create_index(op.f("reservations_target_id_ip_idx"), "reservations", ["target_id", "ip"], unique=False)
    op.create_table(
        "reservations_history",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ip", postgresql.INET(), nullable=False),
        sa.Column("mac", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("description", sa.Text(collation="C"), nullable=False),
    )
    op.create_index(op.f("reservations_history_id_idx"), "reservations_history", ["id"], unique=False)
    op.create_index(op.f("reservations_history_ip_idx"), "reservations_history", ["ip"], unique=False)
    op.create_index(
        op.f("reservations_history_target_id_until_idx"), "reservations_history", ["target_id", "until"], unique=False
    )
    op.create_table(
        "roles",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("permissions", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("roles_pkey")),
        sa.UniqueConstraint("key", name=op.f("roles_key_key")),
    )
    op.create_table(
        "schedules",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("interval_minutes", sa.Integer(), nullable=False),
        sa.Column("anchor", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_boundary", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("name", name=op.f("schedules_pkey")),
    )
    op.create_table(
        "scopes",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False, cache=100), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("external_id", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("description", sa.Text(collation="C"), nullable=False),
        sa.Column("subnet", postgresql.INET(), nullable=False),
        sa.Column("default_gateway", postgresql.INET(), nullable=True),
        sa.Column("start_range", postgresql.INET(), nullable=True),
        sa.Column("end_range", postgresql.INET(), nullable=True),
        sa.Column("lease_duration_seconds", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(collation="C"), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("scopes_pkey")),
    )
    op.create_index(op.f("scopes_target_id_idx"), "scopes", ["target_id"], unique=True)
    op.create_table(
        "scopes_history",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("external_id", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("description", sa.Text(collation="C"), nullable=False),
        sa.Column("subnet", postgresql.INET(), nullable=False),
        sa.Column("default_gateway", postgresql.INET(), nullable=True),
        sa.Column("start_range", postgresql.INET(), nullable=True),
        sa.Column("end_range", postgresql.INET(), nullable=True),
        sa.Column("lease_duration_seconds", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(collation="C"), nullable=False),
    )
    op.create_index(op.f("scopes_history_id_idx"), "scopes_history", ["id"], unique=False)
    op.create_index(op.f("scopes_history_target_id_until_idx"), "scopes_history", ["target_id", "until"], unique=False)
    op.create_table(
        "servers",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("agent_url", sa.Text(), nullable=False),
        sa.Column(
            "zones",
            postgresql.ARRAY(sa.Text()),
            nullable=False,
            comment="What to read, of a server that cannot list them",
        ),
        sa.Column("encrypted_key", sa.Text(), nullable=True),
        sa.Column("tls_insecure", sa.Boolean(), nullable=False),
        sa.Column("legacy", sa.Boolean(), nullable=True),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("partner_id", sa.Uuid(), nullable=True, comment="Its DHCP failover partner, which names it in turn"),
        sa.Column("network", sa.Text(), nullable=False, comment="Addresses join only within one"),
        sa.Column("replica_group", sa.Text(), nullable=True, comment="DNS servers of one group replicate their zones"),
        sa.Column(
            "refresh_interval_minutes", sa.Integer(), nullable=True, comment="In place of its role's; 0 is never"
        ),
        sa.Column("concurrency", sa.Integer(), nullable=True),
        sa.Column("calls_per_second", sa.Integer(), nullable=True),
        sa.Column("excluded_zones", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("failure_count", sa.Integer(), nullable=False),
        sa.Column("last_checked", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_error", postgresql.JSONB(), nullable=True),
        sa.Column("alerted", sa.Boolean(), nullable=False, comment="Its present outage has been notified"),
        sa.Column(
            "checking_until",
            sa.DateTime(timezone=True),
            nullable=True,
            comment="The lease of an automatic health check",
        ),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("deleted_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("servers_pkey")),
    )
    op.create_index(
        "servers_agent_url_key", "servers", ["agent_url"], unique=True, postgresql_where=sa.text("deleted_at IS NULL")
    )
    op.create_index(
        "servers_name_key",
        "servers",
        [sa.literal_column("lower(name)")],
        unique=True,
        postgresql_where=sa.text("deleted_at IS NULL"),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", postgresql.JSONB(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("settings_pkey")),
    )
    op.create_table(
        "snapshot_rows",
        sa.Column("snapshot_id", sa.BigInteger(), nullable=False),
        sa.Column("ordinal", sa.Integer(), nullable=False),
        sa.Column(
            "searched", sa.Text(collation="C"), nullable=False, comment="The searched fields, case-folded, one a line"
        ),
        sa.Column("row_key", sa.Text(collation="C"), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False, comment="JSON"),
        sa.PrimaryKeyConstraint("snapshot_id", "ordinal", name=op.f("snapshot_rows_pkey")),
        sa.UniqueConstraint("row_key", name=op.f("snapshot_rows_row_key_key")),
    )
    op.create_table(
        "target_reads",
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("times", postgresql.ARRAY(sa.DateTime(timezone=True)), nullable=False),
        sa.PrimaryKeyConstraint("target_id", "day", name=op.f("target_reads_pkey")),
    )
    op.create_table(
        "tasks",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("work", sa.Text(), nullable=False, comment="Which code runs it"),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("lock_key", sa.Text(), nullable=True, comment="Only one active task has this key"),
        sa.Column("width", sa.Integer(), nullable=False, comment="Jobs that may run at once"),
        sa.Column("options", postgresql.JSONB(), nullable=False),
        sa.Column("cancelled", sa.Boolean(), nullable=False),
        sa.Column("created_by", sa.Uuid(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("tasks_pkey")),
    )
    op.create_index(
        "tasks_active_key",
        "tasks",
        ["lock_key"],
        unique=True,
        postgresql_where=sa.text("status IN ('queued', 'running')"),
    )
    op.create_index(op.f("tasks_created_at_idx"), "tasks", ["created_at"], unique=False)
    op.create_table(
        "unsent_events",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("event", postgresql.JSONB(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("unsent_events_pkey")),
    )
    op.create_table(
        "usage_samples",
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("used", sa.BigInteger(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("target_id", "at", name=op.f("usage_samples_pkey")),
    )
    op.create_index(op.f("usage_samples_at_idx"), "usage_samples", ["at"], unique=False)
    op.create_table(
        "users",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("display_name", sa.Text(), nullable=False),
        sa.Column("role_keys", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("last_login_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("users_pkey")),
    )
    op.create_index("users_username_key", "users", [sa.literal_column("lower(username)")], unique=True)
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False, comment="The part of the URL that is shown"),
        sa.Column("encrypted_url", sa.Text(), nullable=True),
        sa.Column("encrypted_secret", sa.Text(), nullable=True),
        sa.Column("topics", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("tls_insecure", sa.Boolean(), nullable=False),
        sa.Column(
            "busy_until",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
            comment="The lease of its one call",
        ),
        sa.Column("last_attempt_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_error", postgresql.JSONB(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("webhooks_pkey")),
    )
    op.create_table(
        "zones",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False, cache=100), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("reverse", sa.Boolean(), nullable=False),
        sa.Column("dynamic_update", sa.Text(collation="C"), nullable=False),
        sa.Column("network", postgresql.CIDR(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("zones_pkey")),
    )
    op.create_index(op.f("zones_target_id_idx"), "zones", ["target_id"], unique=True)
    op.create_table(
        "zones_history",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("renewed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("reverse", sa.Boolean(), nullable=False),
        sa.Column("dynamic_update", sa.Text(collation="C"), nullable=False),
        sa.Column("network", postgresql.CIDR(), nullable=True),
    )
    op.create_index(op.f("zones_history_id_idx"), "zones_history", ["id"], unique=False)
    op.create_index(op.f("zones_history_target_id_until_idx"), "zones_history", ["target_id", "until"], unique=False)
    op.create_table(
        "api_tokens",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_used_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("api_tokens_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("api_tokens_pkey")),
        sa.UniqueConstraint("token_hash", name=op.f("api_tokens_token_hash_key")),
    )
    op.create_index("api_tokens_name_key", "api_tokens", ["user_id", sa.literal_column("lower(name)")], unique=True)
    op.create_table(
        "bulk_rows",
        sa.Column("bulk_id", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False, comment="As a spreadsheet shows it"),
        sa.Column("server_id", sa.Uuid(), nullable=True),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False, comment="What the row is about, in the file's words"),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("message", postgresql.JSONB(), nullable=True),
        sa.Column("warnings", postgresql.JSONB(), nullable=True),
        sa.Column("plan", postgresql.JSONB(), nullable=True, comment="Exactly what will be submitted"),
        sa.Column(
            "needs", postgresql.ARRAY(sa.Integer()), nullable=True, comment="Rows that must be applied before it"
        ),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("edit_id", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["bulk_id"], ["bulk_changes.id"], name=op.f("bulk_rows_bulk_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("bulk_id", "number", name=op.f("bulk_rows_pkey")),
    )
    op.create_index(
        op.f("bulk_rows_bulk_id_result_number_idx"),
        "bulk_rows",
        ["bulk_id", "result", "number"],
        unique=False,
        postgresql_where=sa.text("result IS NOT NULL"),
    )
    op.create_index(
        op.f("bulk_rows_edit_id_idx"),
        "bulk_rows",
        ["edit_id"],
        unique=False,
        postgresql_where=sa.text("result IN ('running', 'unknown')"),
    )
    op.create_table(
        "edits",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("server_id", sa.Uuid(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column(
            "keys",
            postgresql.ARRAY(sa.Text()),
            nullable=False,
            comment="Of its targets. Edits that share one run in turn",
        ),
        sa.Column("user_id", sa.Uuid(), nullable=True),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("ip_address", sa.Text(), nullable=True),
        sa.Column("copy_of", sa.BigInteger(), nullable=True, comment="The same edit on the failover partner"),
        sa.Column("undoes", sa.BigInteger(), nullable=True, comment="An entry of the change feed"),
        sa.Column("bulk_id", sa.BigInteger(), nullable=True, comment="The bulk change that it is a row of"),
        sa.Column("batch_id", sa.BigInteger(), nullable=True, comment="The first of the edits that share its turn"),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("start_at", sa.DateTime(timezone=True), nullable=True, comment="When it next needs a task"),
        sa.Column("turn", sa.Integer(), nullable=False, comment="Only the worker that last raised this may send"),
        sa.Column("error", postgresql.JSONB(), nullable=True),
        sa.Column(
            "refusal", postgresql.JSONB(), nullable=True, comment="The HTTP status and details that go with the error"
        ),
        sa.Column("warnings", postgresql.JSONB(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["server_id"], ["servers.id"], name=op.f("edits_server_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("edits_pkey")),
    )
    op.create_index(
        op.f("edits_batch_id_idx"),
        "edits",
        ["batch_id"],
        unique=False,
        postgresql_where=sa.text("batch_id IS NOT NULL"),
    )
    op.create_index(
        op.f("edits_copy_of_idx"), "edits", ["copy_of"], unique=False, postgresql_where=sa.text("copy_of IS NOT NULL")
    )
    op.create_index(
        "edits_open_idx",
        "edits",
        ["server_id"],
        unique=False,
        postgresql_where=sa.text("start_at IS NOT NULL OR status = 'running'"),
    )
    op.create_table(
        "expected_hosts",
        sa.Column("region_id", sa.Uuid(), nullable=False),
        sa.Column("address", postgresql.INET(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("os_type", sa.Text(), nullable=False),
        sa.Column("organization", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["region_id"], ["regions.id"], name=op.f("expected_hosts_region_id_fkey")),
        sa.PrimaryKeyConstraint("region_id", "address", name=op.f("expected_hosts_pkey")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("task_id", sa.Uuid(), nullable=False),
        sa.Column("resource", sa.Uuid(), nullable=False, comment="The outside system, whose lanes all its jobs share"),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column(
            "exclusive", sa.Boolean(), nullable=False, comment="Holds the resource, and is skipped if another job does"
        ),
        sa.Column("urgent", sa.Boolean(), nullable=False, comment="Any lane of the resource takes it next"),
        sa.Column("lanes", sa.Integer(), nullable=False),
        sa.Column("time_limit", sa.Integer(), nullable=True, comment="Seconds from its start"),
        sa.Column("deadline_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("subjects", sa.Integer(), nullable=False, comment="Units with a subject, counted when the job ends"),
        sa.Column("error", postgresql.JSONB(), nullable=True),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("jobs_task_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("jobs_pkey")),
    )
    op.create_index(
        "jobs_active_idx",
        "jobs",
        ["resource", "id"],
        unique=False,
        postgresql_where=sa.text("status IN ('queued', 'running')"),
    )
    op.create_index(op.f("jobs_task_id_idx"), "jobs", ["task_id"], unique=False)
    op.create_table(
        "logins",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("logins_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("logins_pkey")),
    )
    op.create_index(op.f("logins_user_id_idx"), "logins", ["user_id"], unique=False)
    op.create_table(
        "region_snapshots",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("region_id", sa.Uuid(), nullable=False),
        sa.Column("region_name", sa.Text(), nullable=False),
        sa.Column("source_version", sa.Integer(), nullable=False),
        sa.Column("row_quota", sa.Integer(), nullable=False),
        sa.Column("byte_quota", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason_code", sa.Text(), nullable=False),
        sa.Column("error", postgresql.JSONB(), nullable=True, comment="For admins only"),
        sa.Column("child_execution_id", sa.Text(), nullable=False, comment="Unit and attempt; empty if none began"),
        sa.Column("summary", postgresql.JSONB(), nullable=False),
        sa.Column("missing_hosts", postgresql.ARRAY(sa.Text()), nullable=False, comment="The first few addresses"),
        sa.Column("byte_size", sa.Integer(), nullable=False),
        sa.Column("cleanup_status", sa.Text(), nullable=False),
        sa.Column("cleanup_failures", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["host_runs.id"], name=op.f("region_snapshots_run_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("region_snapshots_pkey")),
    )
    op.create_index(
        op.f("region_snapshots_cleanup_status_idx"),
        "region_snapshots",
        ["cleanup_status"],
        unique=False,
        postgresql_where=sa.text("cleanup_status <> 'summary_only'"),
    )
    op.create_index(
        op.f("region_snapshots_run_id_region_id_idx"), "region_snapshots", ["run_id", "region_id"], unique=True
    )
    op.create_table(
        "targets",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("server_id", sa.Uuid(), nullable=False),
        sa.Column(
            "key", sa.Text(), nullable=False, comment="The zone's name in lower case, or the scope's id on its server"
        ),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column(
            "marker", sa.Text(), nullable=True, comment="While the server gives the same one, a read may be skipped"
        ),
        sa.Column(
            "marked_at", sa.DateTime(timezone=True), nullable=True, comment="When the read that gave the marker began"
        ),
        sa.Column("counts", postgresql.JSONB(), server_default="{}", nullable=False, comment="Rows held, by kind"),
        sa.Column(
            "as_of",
            sa.DateTime(timezone=True),
            nullable=False,
            comment="A read that began before this may not change the target",
        ),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=True, comment="When the last successful read began"),
        sa.Column("error", postgresql.JSONB(), nullable=True),
        sa.Column("removed_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["server_id"], ["servers.id"], name=op.f("targets_server_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("targets_pkey")),
    )
    op.create_index("targets_server_id_key_key", "targets", ["server_id", "key"], unique=True)
    op.create_table(
        "webhook_deliveries",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("webhook_id", sa.Uuid(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), server_default="pending", nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("error", postgresql.JSONB(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["webhook_id"], ["webhooks.id"], name=op.f("webhook_deliveries_webhook_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("webhook_deliveries_pkey")),
    )
    op.create_index(op.f("webhook_deliveries_created_at_idx"), "webhook_deliveries", ["created_at"], unique=False)
    op.create_index(
        "webhook_deliveries_due_idx",
        "webhook_deliveries",
        ["webhook_id", "due_at"],
        unique=False,
        postgresql_where=sa.text("status = 'pending'"),
    )
    op.create_index(
        op.f("webhook_deliveries_webhook_id_created_at_idx"),
        "webhook_deliveries",
        ["webhook_id", "created_at"],
        unique=False,
    )
    op.create_table(
        "edit_steps",
        sa.Column("edit_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False, comment="The zone or scope, as its server calls it"),
        sa.Column("target_id", sa.BigInteger(), nullable=True, comment="Null until a new zone or scope exists"),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("old", postgresql.JSONB(), nullable=True),
        sa.Column("new", postgresql.JSONB(), nullable=True),
        sa.Column("side_effect", sa.Boolean(), nullable=False, comment="A PTR, whose failure is only a warning"),
        sa.Column("effect", sa.Text(), nullable=False),
        sa.Column("error", postgresql.JSONB(), nullable=True),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("old_row_id", sa.BigInteger(), nullable=True),
        sa.Column("old_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("new_row_id", sa.BigInteger(), nullable=True),
        sa.Column("new_since", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["edit_id"], ["edits.id"], name=op.f("edit_steps_edit_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("edit_id", "position", name=op.f("edit_steps_pkey")),
    )
    op.create_index(op.f("edit_steps_new_since_idx"), "edit_steps", ["new_since"], unique=False)
    op.create_index(op.f("edit_steps_old_until_idx"), "edit_steps", ["old_until"], unique=False)
    op.create_index(op.f("edit_steps_target_id_sent_at_idx"), "edit_steps", ["target_id", "sent_at"], unique=False)
    op.create_table(
        "holds",
        sa.Column("resource", sa.Uuid(), nullable=False),
        sa.Column("job_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("holds_job_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("resource", name=op.f("holds_pkey")),
    )
    op.create_table(
        "units",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("job_id", sa.BigInteger(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column(
            "subject",
            sa.Text(),
            nullable=False,
            comment="The zone or scope, for people; empty for the system as a whole",
        ),
        sa.Column("params", postgresql.JSONB(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("token", sa.Uuid(), nullable=True, comment="Of the lane that is running it"),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("error", postgresql.JSONB(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("units_job_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("units_pkey")),
    )
    op.create_index(op.f("units_job_id_status_id_idx"), "units", ["job_id", "status", "id"], unique=False)


def downgrade() -> None:
    op.drop_table("units")
    op.drop_table("holds")
    op.drop_table("edit_steps")
    op.drop_table("webhook_deliveries")
    op.drop_table("targets")
    op.drop_table("region_snapshots")
    op.drop_table("logins")
    op.drop_table("jobs")
    op.drop_table("expected_hosts")
    op.drop_table("edits")
    op.drop_table("bulk_rows")
    op.drop_table("api_tokens")
    op.drop_table("zones_history")
    op.drop_table("zones")
    op.drop_table("webhooks")
    op.drop_table("users")
    op.drop_table("usage_samples")
    op.drop_table("unsent_events")
    op.drop_table("tasks")
    op.drop_table("target_reads")
    op.drop_table("snapshot_rows")
    op.drop_table("settings")
    op.drop_table("servers")
    op.drop_table("scopes_history")
    op.drop_table("scopes")
    op.drop_table("schedules")
    op.drop_table("roles")
    op.drop_table("reservations_history")
    op.drop_table("reservations")
    op.drop_table("regions")
    op.drop_table("records_history")
    op.drop_table("records")
    op.drop_table("notifications")
    op.drop_table("leases_history")
    op.drop_table("leases")
    op.drop_table("lanes")
    op.drop_table("installation")
    op.drop_table("hosts")
    op.drop_table("host_runs")
    op.drop_table("host_processes")
    op.drop_table("host_periods")
    op.drop_table("host_config")
    op.drop_table("heartbeats")
    op.drop_table("findings")
    op.drop_table("finding_checks")
    op.drop_table("exclusions_history")
    op.drop_table("exclusions")
    op.drop_table("delayed_refreshes")
    op.drop_table("changes")
    op.drop_table("bulk_changes")
    op.drop_table("audit")
