"""Queries about regions, hosts and their runs."""
