"""The arguments after "nein, ich meinte ...", if those words are other choices or numbers."""

from collections.abc import Sequence

from skills.core.call import Args
from skills.core.text import words_of
from skills.external.parameters import Mention, Parameter, apart


def amended(args: Args, meant: str, parameters: Sequence[Parameter]) -> Args | None:
    typed = [parameter for parameter in parameters if not parameter.is_free_text]
    choices = [mention for p in typed if p.choices for mention in p.mentions(meant)]
    new = dict(args)
    used: list[Mention] = []
    for parameter in typed:
        found = apart(parameter.mentions(meant), [] if parameter.choices else choices)
        if not (found := [mention for mention in found if mention.value is not None]):
            continue
        # One number that fits two arguments says nothing about either.
        if (value := parameter.sole(found)) is None or apart(found, used) != found:
            return None
        new[parameter.name] = value
        used += found
    # Any other word may be a request for another skill. One may be a unit that no phrase names.
    left = [word for word in words_of(meant) if apart([Mention.of(word)], used)]
    strange = [word for word in left if not any(p.units.explains(word) for p in typed)]
    allowed = any(mention not in choices for mention in used)
    return new if used and len(strange) <= allowed else None
