"""Models, migrations and queries by subject."""
