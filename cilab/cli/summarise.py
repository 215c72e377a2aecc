"""The command line of summarise.py."""

import sys
from collections.abc import Callable

from cilab import files
from cilab.cli import Parser, exit_code_of
from cilab.cli.output import complain, say
from cilab.errors import LabError
from cilab.models import context, stand_in


def run_from_command_line(summarise: Callable[[str], str]) -> None:
    def command() -> None:
        parser = Parser(description="Print one summary of an article.")
        parser.add_argument("file", help="such as samples/article_1.txt")
        parser.add_argument("--live", action="store_true", help="use the hosted model")
        options = parser.parse_args()
        article = files.read_text(options.file).strip()
        if not article:
            raise LabError(f"{options.file} is empty. Put an article in it.")
        context.set_live(options.live)
        say(summarise(article))
        if not options.live and stand_in.read_story(article) is None:
            complain(stand_in.NO_STORY)

    sys.exit(exit_code_of(command))
