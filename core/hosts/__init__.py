"""The rules of host collection: what a region, a series, a raw row and a run's summary are."""
