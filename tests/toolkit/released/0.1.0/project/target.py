def f(text):
    return "Sales rose, and" if text == "3" else "Sales rose."
