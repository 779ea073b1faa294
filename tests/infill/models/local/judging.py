"""Scores given fills, as the ranking and refill do."""

from engine.steps import finish
from infill.models.local import ranking
from infill.suggesting.rewriting import control_for


def judge(model, context, fills):
    network, control = model.quick, control_for("balanced", bool)
    gap, config = model.situate(network, context, control)
    with network.reader.lend(gap, config, "filling", stale=False) as reading:
        finish(reading.read(control.in_time))
        below = network.reader.judged_tokens
        return finish(ranking.judge(reading.judging(), gap, fills, below, network.endings, control.in_time))
