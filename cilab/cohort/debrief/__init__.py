"""What the class did, taken together: the figures behind debrief.html and the dashboard."""
