"""The local page on which a person marks the written answers."""
