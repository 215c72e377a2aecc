"""Runs other people's code, within limits and apart from this machine."""
