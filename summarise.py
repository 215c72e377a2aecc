"""The feature under test. Try it: python summarise.py samples/article_1.txt"""

from cilab.cli.summarise import run_from_command_line
from cilab.models import choose_model

PROMPT = "Summarise this article for a busy reader."

# Without --live, a stand-in answers. Like a real model, it words each summary differently and
# sometimes gets one wrong. It obeys four instructions, in any natural wording:
#
#                            drops the   reverses the
#   If the prompt asks for   figure      direction      rambles
#   none of these            15%         8%             12%
#   the figure               2%          8%             16%
#   the direction            20%         1%             12%
#   a word limit             15%         8%             1%
#   two sentences            2%          3%             1%       but it writes about 30 words
#
# Instructions combine. A limit under 10 words drops the figure 60% of the time, and one over 45
# invites rambling (60%). Forbid numbers, and it drops the figure 90% of the time.
# Whatever you ask, it may echo the prompt (4%), invent a figure (5%) or stop short (3%).
# It leaves out the cause 20% of the time, unless it has two sentences.


def summarise(text: str, prompt: str = PROMPT) -> str:
    model = choose_model()
    reply = model.ask(prompt, text)
    return reply.text.strip()


if __name__ == "__main__":
    run_from_command_line(summarise)
