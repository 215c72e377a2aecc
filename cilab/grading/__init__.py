"""The starter, drills, the sandbox, Actions evidence, exercises and marks."""
