def finished(output: str, value: bool) -> str | None:
    if not output.rstrip().endswith((".", "!", "?")):
        return "stops in the middle of a sentence"
    return None
