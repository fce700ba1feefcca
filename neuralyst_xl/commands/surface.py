"""Response Surface."""

from __future__ import annotations

from neuralyst_xl.analysis.importance import rank_inputs
from neuralyst_xl.analysis.interaction import NOTABLE_SHARE, compute_surface, find_interaction, list_top_axes
from neuralyst_xl.analysis.levels import choose_symbol
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import SURFACE_DIALOG, Button, Option, Takes, command
from neuralyst_xl.commands.steps.requests import SheetRequest, follow_request, record_request
from neuralyst_xl.engine.data import Examples
from neuralyst_xl.engine.encoding.columns import find_symbols
from neuralyst_xl.engine.graph import InferenceGraph, group_by_column
from neuralyst_xl.engine.model import Model
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.network.evaluation import Evaluation, evaluate
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.views.surface import draw_surface, word_title
from neuralyst_xl.wording import join_first

_SIZE = 15


def list_axes(model: Model) -> dict[str, int]:
    """The inputs that can be an axis, by label. Free text has no order."""
    return {encoding.label: source for source, encoding in enumerate(model.inputs) if not encoding.score}


def _draw(network: SheetNetwork, evaluation: Evaluation, sheet: str, request: SheetRequest) -> Result:
    model, graph, rows = evaluation.model, evaluation.graph, evaluation.find_training_rows()
    train = Examples(evaluation.encoded.inputs[rows], evaluation.encoded.targets[rows])
    target, symbol = _find_target(model, next(iter(request.get("target", ())), model.targets[0].name))
    axes = list_axes(model)
    if len(axes) < 2:
        raise NeuralystError("A surface needs two inputs that are not free text.", "The report plots one.")
    across, down = (
        next((_find_axis(axes, t) for t in request.get(way, ())), None) for way in ("across", "down")
    )
    if across is not None and across == down:
        raise NeuralystError("The two inputs are the same.", "Choose two different ones.")
    if across is None or down is None:
        spare = [
            s
            for s in (*_choose_axes(graph, train, target, symbol), *axes.values())
            if s not in (across, down)
        ]
        across = spare[0] if across is None else across
        down = next(source for source in spare if source != across) if down is None else down
    surface = compute_surface(graph, train.inputs, (across, down), target, symbol, _SIZE)
    network.book.apply([*draw_surface(sheet, surface), *record_request(sheet, request)])
    labels = {"across": model.inputs[across].label, "down": model.inputs[down].label}
    return Result(
        [f'The sheet "{sheet}" has the surface: {word_title(surface)}.'], {"sheet": sheet} | labels, sheet
    )


SURFACE = follow_request("Surface", "Surface", "Response Surface", _draw)


@command(
    "surface",
    Option("across", Takes.TEXT, "The input along the top. The default pair is the one that interacts most."),
    Option("down", Takes.TEXT, "The input down the side."),
    Option(
        "target", Takes.TEXT, "The target, or one of its symbols, as in Grade=Pass. The default is the first."
    ),
    Button("Response Surface", "Results", 15, "surface", dialog=SURFACE_DIALOG),
)
def surface(
    job: Job, across: str | None = None, down: str | None = None, target: str | None = None
) -> Result:
    """Show the output over two inputs as a coloured grid, with no colour where there is no data."""
    network = job.network()
    evaluation = evaluate(network)
    given = {"target": target or evaluation.model.targets[0].name, "across": across, "down": down}
    request = {option: [text] for option, text in given.items() if text}
    return _draw(network, evaluation, SURFACE.claim(network), request)


def _choose_axes(graph: InferenceGraph, train: Examples, target: int, symbol: int) -> list[int]:
    """The pair that interacts most, if any does, and then the inputs that matter most."""
    columns = group_by_column(graph.inputs)
    leaders = list_top_axes(graph, rank_inputs(graph, train, columns)[target], columns)
    found = find_interaction(graph, train.inputs, leaders, target, symbol)
    return [*(found.sources if found and found.share >= NOTABLE_SHARE else ()), *leaders]


def _find_axis(axes: dict[str, int], text: str) -> int:
    for label, source in axes.items():
        if header_key(label) == header_key(text):
            return source
    raise NeuralystError(
        f'"{text}" is not an input that can be an axis.', f"Choose among {join_first([*axes], 30)}."
    )


def _find_target(model: Model, text: str) -> tuple[int, int]:
    parts = [(text, ""), *((text[:place], text[place + 1 :]) for place, c in enumerate(text) if c == "=")]
    for index, target in enumerate(model.targets):
        for symbol in (symbol for name, symbol in parts if header_key(name) == header_key(target.name)):
            if not symbol:
                return index, choose_symbol(model, target)
            if found := find_symbols([symbol], target):
                return index, found[0]
            cure = (
                f"Its symbols are {join_first(target.symbols)}."
                if target.is_symbol
                else "Give its header alone."
            )
            raise NeuralystError(f'"{target.name}" has no symbol "{symbol}".', cure)
    names = join_first([target.name for target in model.targets])
    raise NeuralystError(f'The network has no target "{text}".', f"It has {names}.")
