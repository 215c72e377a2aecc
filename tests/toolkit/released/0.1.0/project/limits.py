ENDINGS = (".", "!")
