"""The Calculator's blocks that hold the network itself: its layers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.graph import InferenceGraph, Layer
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import LAST_COLUMN, Area
from neuralyst_xl.sheet.cells.changes import Formula, Style
from neuralyst_xl.views.calculator import formula_text
from neuralyst_xl.views.calculator.expressions import Expression
from neuralyst_xl.views.calculator.workings import as_formulas
from neuralyst_xl.views.page import Page

_NAME, _OUTPUT, _SUM, _THRESHOLD, _FIRST_WEIGHT = range(1, 6)

WORKED = Style(number_format="0.0000", align="right")
_SIGNAL = Style(number_format="0.0000", align="right", fill=styles.PALE_GREY)
STORED = Style(number_format="0.0000", colour=styles.BLUE)


@dataclass(frozen=True)
class LayerBlock:
    """A row of incoming signals, then a row for each neuron."""

    layer: Layer
    title: str
    names: Sequence[str]
    area: Area

    @property
    def neurons(self) -> Area:
        return self.area._replace(top=self.area.top + 1)

    @property
    def outputs(self) -> list[str]:
        return self.neurons.column(_OUTPUT).list_cells()

    def weights(self, neuron: int) -> list[Area]:
        """A neuron's weights from the layer before and, if it has them, straight from the coded inputs."""
        line, last = self.neurons.row(neuron), _FIRST_WEIGHT + self.layer.weights.shape[1] - 1
        areas = [line._replace(left=_FIRST_WEIGHT, right=last)]
        if self.layer.direct is not None:
            areas.append(line._replace(left=last + 1, right=last + self.layer.direct.shape[1]))
        return areas

    def threshold(self, neuron: int) -> Area:
        return self.neurons.row(neuron).column(_THRESHOLD)

    def fill(self, page: Page, signals: Sequence[Formula], outputs: Floats) -> None:
        layer, top = self.layer, self.area.top
        weights = layer.weights if layer.direct is None else np.hstack([layer.weights, layer.direct])
        line = Area(top, _FIRST_WEIGHT, top, _FIRST_WEIGHT + len(signals) - 1)
        page.fill(self.area.row(0), [["Signal in", None, None, None, *signals]], _SIGNAL)
        page.canvas.paint(Area.cell(top, _NAME), Style(italic=True, fill=styles.PALE_GREY))
        stored = np.column_stack([layer.thresholds, weights]).astype(float)
        page.fill(self.neurons._replace(left=_THRESHOLD), stored.tolist(), STORED)
        page.fill_down(self.neurons.column(_NAME), self.names)
        sums = [
            formula_text.build_weighted_sum([(line.absolute(), str(line.row(n + 1)))], str(self.threshold(n)))
            for n in range(len(self.names))
        ]
        totals = weights @ np.array([signal.value for signal in signals]) + layer.thresholds
        page.fill_down(self.neurons.column(_SUM), as_formulas(sums, totals.tolist()), WORKED)
        activated = [
            formula_text.build_activation(layer, Expression(cell))
            for cell in self.neurons.column(_SUM).list_cells()
        ]
        page.fill_down(self.neurons.column(_OUTPUT), as_formulas(activated, outputs.tolist()), WORKED)


def add_layer_blocks(page: Page, graph: InferenceGraph) -> list[LayerBlock]:
    blocks = []
    sources = features = [feature.label for feature in graph.features]
    for depth, layer in enumerate(graph.layers, 1):
        title, names = f"Hidden layer {depth}", [f"H{depth}.{n + 1}" for n in range(len(layer.thresholds))]
        if depth == len(graph.layers):
            own = [name for head in graph.heads for name in head.neuron_names]
            title, names = "Output layer", [*own, *graph.interval_neurons]
        direct = [] if layer.direct is None else features
        headers = ["Neuron", "Output", "Sum", "Threshold", *sources, *direct]
        if len(headers) > LAST_COLUMN:
            raise NeuralystError(
                f"A layer of {len(sources):,} neurons is wider than a sheet.", "Choose smaller Hidden Layers."
            )
        blocks.append(LayerBlock(layer, title, names, page.add_block(title, headers, 1 + len(names))))
        sources = names
    return blocks
