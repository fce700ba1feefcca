"""Every job, size and interface beside its peer."""
