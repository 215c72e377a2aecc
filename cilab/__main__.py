from cilab.cli import program

program()
