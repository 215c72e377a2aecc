"""Programs that run in the sandbox. Each reads a request on standard input and prints a reply."""
