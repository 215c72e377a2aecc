"""What students are given: the course's settings, the starter, their variants and their copies."""
