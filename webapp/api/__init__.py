"""The JSON API: per subject, a blueprint with its schemas."""
