from limits import ENDINGS


def finished(output, value):
    return None if output[-1:] in ENDINGS else "it stops short"
