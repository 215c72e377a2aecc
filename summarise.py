"""The feature under test. Try it: python summarise.py samples/article_1.txt"""

from cilab.cli.summarise import run_from_command_line
from cilab.models import choose_model

PROMPT = "Summarise this article for a busy reader."

# Without --live, a stand-in answers. Like a real model, it words each summary differently and
# sometimes gets one wrong. It obeys four instructions, in any natural wording:
#
#   give the figure
#   give the direction (up, down or flat)
#   keep to a number of words
#   write two sentences
#
# Each cures one fault, and may feed another. Read the failures to find out which. Some faults
# remain whatever you ask. `cilab eval` says which instructions it found in your prompt.


def summarise(text: str, prompt: str = PROMPT) -> str:
    model = choose_model()
    reply = model.ask(prompt, text)
    return reply.text.strip()


if __name__ == "__main__":
    run_from_command_line(summarise)
