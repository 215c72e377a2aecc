"""A class: the roster, collecting, marking and the dashboard."""
