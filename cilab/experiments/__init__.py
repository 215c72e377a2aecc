"""Cases, running and storing trials, statistics, comparison, the gate and reports."""
