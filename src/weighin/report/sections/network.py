"""The diagram of one network."""

from collections.abc import Sequence
from functools import partial

from weighin.model.model import Model, Predictor
from weighin.report.blocks import Figure, Section
from weighin.report.figures.network import MOST_LINKS, MOST_UNITS, draw_network
from weighin.report.words import Words


def network_section(model: Predictor, say: Words, name: str = "network") -> Section:
    if not isinstance(model, Model):
        return Section(say("network.title"), [])
    network = model.networks[0]
    large = max(network.sizes) > MOST_UNITS or any((one != 0).sum() > MOST_LINKS for one in network.weights)
    caption = say.sentences(
        say("network.figure", count=len(model.networks), sizes="–".join(map(str, network.sizes))),
        say("network.large") if large else "",
    )
    outputs = [*map(str, model.target.outputs)]
    draw = partial(draw_network, network=network, inputs=_column_names(model, say), outputs=outputs, say=say)
    return Section(say("network.title"), [Figure(name, caption, draw)])


def _column_names(model: Model, say: Words) -> Sequence[str]:
    return [
        say("list.titled", title=one.name, name=level) if one.levels else one.name
        for one in model.encoding.inputs
        for level in one.levels or [""]
    ]
