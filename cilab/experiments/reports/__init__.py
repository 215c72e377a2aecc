"""The same results as text, JSON, Markdown, JUnit XML and HTML."""
