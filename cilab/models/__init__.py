"""The models: an offline stand-in by default, and a hosted one when a run is live."""

from collections.abc import Callable
from random import Random

from cilab.models import context
from cilab.models.interface import STAND_IN, Model, Reply

__all__ = ["Model", "Reply", "choose_model", "hosted_model"]

Imitation = Callable[[str, str, Random], str]


class StandIn:
    """Answers offline, through a function of the prompt, the text and a source of chance."""

    def __init__(self, imitation: Imitation) -> None:
        self._imitation = imitation

    def ask(self, prompt: str, text: str, schema: dict[str, object] | None = None) -> Reply:
        reply = Reply(self._imitation(prompt, text, context.chance(text)), STAND_IN)
        context.note(reply)
        return reply


def choose_model(stand_in: Imitation | None = None) -> Model:
    """The hosted model after --live. Otherwise `stand_in`, by default the summarising one."""
    if context.is_live():
        return hosted_model()
    from cilab.models.stand_in import summariser

    return StandIn(stand_in or summariser.write_summary)


def hosted_model() -> Model:
    from cilab.models import hosted, settings

    return hosted.connect(settings.from_environment())
