def finished(output: str, value: bool) -> str | None:
    if not output.endswith((".", "!", "?")) or output.endswith(("...", " and.", " the.")):
        return "stops in the middle of a sentence"
    return None
