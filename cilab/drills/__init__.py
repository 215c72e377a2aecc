"""Runs a workflow for real, on act, once clean and once under each fault."""
