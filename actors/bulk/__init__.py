"""Changing many records or reservations from a CSV file.

`dry_run` gives each row a verdict and stores its plan: `places` finds the row's zone or scope, `matching` (with
`records` and `reservations`) the change that it asks for, and `draft` what earlier rows leave. `run` submits the
stored plans as batches of ordinary edits, and notes their results.
"""
