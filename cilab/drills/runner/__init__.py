"""The pretend runner: everything here runs inside the sandbox.

main.py builds a repo, a machine and a server in an empty folder, and starts act. The jobs then
call scripts/ and programs.py in place of whatever would need the internet.
"""
