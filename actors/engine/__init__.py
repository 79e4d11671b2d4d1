"""One engine for all background work: claiming, fencing, finishing and recovery.

A task has a job per outside system, and a job has units. `work` says what a kind of task supplies, `submit` adds
one, `lane` runs units, `advance` starts and sums up jobs, and `recovery` mends what a crash or outage left.
"""
