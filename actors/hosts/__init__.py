"""Collect and sync runs. A run is a task of the engine, with one job of one unit for each region."""
