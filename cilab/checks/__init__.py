"""Text in, verdict out. Nothing in this package reads a file or calls a model."""
