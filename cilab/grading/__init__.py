"""Marks one student's work. What is asked of it is in cilab.exercises."""
