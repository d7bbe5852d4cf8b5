"""Item pipelines: what may be kept, and where it goes."""
