"""The Trace sheet: a coloured grid of every neuron's state, tick by tick, while one row is repeated."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.algorithms.frustrated import kernel
from neuralyst_xl.engine.algorithms.frustrated.boxes import name_hidden_neurons
from neuralyst_xl.engine.algorithms.frustrated.kernel import FIRING, PRIMED, READY, TIRED
from neuralyst_xl.engine.algorithms.frustrated.trace import BoxTrace, Repetition, Y, find_shortest_period
from neuralyst_xl.engine.encoding.thermometer import BIAS, name_lines
from neuralyst_xl.engine.model import Model
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import Area
from neuralyst_xl.sheet.cells.changes import Change, PrintArea, Style
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.cells.styles import BODY, NOTE
from neuralyst_xl.views.page import Page

_MOST_BOXES = 12
_MOST_NEURONS = 64
_MOST_LINES = 12
_FIRST_PANEL = 4  # After the names, the nets and a gap.
_BESIDE_TICKS = ("Change", "Net after", "O")

_STATES = {
    READY: (
        "ready",
        styles.READY_FILL,
        styles.GREY,
        "Fires if its net is 1 or more. If lines are active but too weak, it is primed.",
    ),
    PRIMED: (
        "primed",
        styles.PRIMED_FILL,
        "000000",
        "It failed to fire. Input now means that was a mistake: active weights go up ▲.",
    ),
    FIRING: ("firing", styles.FIRING_FILL, "FFFFFF", "It sends a pulse on, and is tired next."),
    TIRED: (
        "tired",
        styles.TIRED_FILL,
        "000000",
        "It has just fired. Input now means that was a mistake: active weights go down ▼.",
    ),
}
_KEY = (
    "Net is the sum of (weight − 1000) over a neuron's active lines. A cell is its state Y after that tick.",
    "A column of Ys is the network state Z; equal columns share a number. Change is to each active weight.",
    "The output state O is the pattern that Z settles into if the pulses go on and the weights are held. "
    "The O column gives one round of each neuron's steps.",
)
_PACE_NAMES = {1: "every tick", 2: "every 2nd tick", 3: "every 3rd tick"}
_PACE_EFFECTS = {
    3: "Hidden neurons rest between pulses: only the output learns.",
    2: "Hidden neurons that fired are caught tired, and weaken.",
    1: "Those that failed are caught primed too, and strengthen.",
}

_SMALL = Style(size=9)
_CENTRED = Style(size=9, align="center")
_SIGNED = Style(size=9, align="right", number_format="+0;-0;0")
_HEADER = replace(styles.HEADER, size=9)


def _choose_style(state: int, learning: int = 0) -> Style:
    _, fill, colour, _ = _STATES[state]
    arrow = {1: '"▲"', -1: '"▼"', 0: ""}[learning]
    return replace(_CENTRED, fill=fill, colour=colour, number_format=f"+0{arrow};-0{arrow};0{arrow}")


def _describe_box(traced: BoxTrace) -> str:
    did = f"{'fires' if traced.fires else 'does not fire'} (net {traced.nets[-1]:+d})"
    probed = f'Given one pulse, the box for "{traced.box.name}" {did}'
    if traced.should_fire is None:
        return f"{probed}. The row has no target."
    return f"{probed}, which is {'wrong' if _is_wrong(traced) else 'right'}."


def _is_wrong(traced: BoxTrace) -> bool:
    return traced.should_fire not in (None, traced.fires)


class TraceSheet:
    """Draws the wrong boxes first, each with a panel of ticks for every pace of pulses."""

    def __init__(self, sheet: str, model: Model, traces: Sequence[BoxTrace]) -> None:
        self._traces = traces
        self._shown = sorted(traces, key=lambda traced: not _is_wrong(traced))[:_MOST_BOXES]
        self._line_names = name_lines(model.inputs)
        self._hidden = name_hidden_neurons(sum(model.hidden))
        self._ticks = len(traces[0].repetitions[0].pulses)
        stride = self._ticks + len(_BESIDE_TICKS) + 1
        self._lefts = [_FIRST_PANEL + stride * index for index in range(len(traces[0].repetitions))]
        self._page = Page(sheet, landscape=len(self._hidden) <= 32)
        self._page.columns = max(self._lefts[-1] + stride - 2, 20)

    def list_findings(self) -> list[str]:
        return list(map(_describe_box, self._shown))

    def draw(self, title: str) -> list[Change]:
        page = self._page
        self._add_introduction(title)
        tops = []
        for traced in self._shown:
            tops.append(page.row)
            self._add_box(traced)
        if len(self._traces) > _MOST_BOXES:
            page.add_line(
                f"{_MOST_BOXES} of the {len(self._traces)} boxes are shown, the wrong ones first.", NOTE
            )
        page.widths = {1: 26.0, 2: 7.0, 3: 1.5}
        for left in self._lefts:
            sizes = [*[4.3 if self._hidden else 7.0] * self._ticks, 7.0, 8.0, 9.0, 1.5]
            page.widths |= dict(enumerate(sizes, left))
        page.extras.append(PrintArea(page.sheet, Area(1, 1, page.row - 1, page.columns), tuple(tops[1:])))
        return page.list_changes()

    def _add_introduction(self, title: str) -> None:
        page = self._page
        page.add_title(title)
        page.add_line(
            "A neuron that gets the same input again too soon assumes that it answered wrongly, and changes. "
            "So training only repeats wrong rows. This trace changes no stored weight."
        )
        page.advance()
        for state, (name, _, _, meaning) in _STATES.items():
            page.put(1, [name.capitalize()], replace(BODY, bold=True, align="right"))
            page.put(2, [Y[state]], _choose_style(state))
            page.put(_FIRST_PANEL, [meaning], BODY)
            page.advance()
        page.advance()
        for text in _KEY:
            page.add_line(text, NOTE)
        if self._hidden:
            page.add_line(
                "Pain counts the epochs for which a row has stayed wrong; more pain means faster pulses. "
                "The output neuron steps on every 3rd tick, and hears the hidden neurons that fired since.",
                NOTE,
            )
        active = [self._line_names[line] for line in self._traces[0].active]
        more = f", and {len(active) - 8:,} more" if len(active) > 8 else ""
        page.add_line(f"Active input lines: {', '.join(name[:40] for name in active[:8])}{more}.", NOTE)
        page.advance()

    def _add_box(self, traced: BoxTrace) -> None:
        page = self._page
        page.add_line(_describe_box(traced), styles.BAND)
        if not _is_wrong(traced):
            page.add_line(
                "Training would leave this box alone. Here is what repeating the row would do to it.", NOTE
            )
        elif traced.correction:
            state, way = ("primed", "up") if traced.correction.state == PRIMED else ("tired", "down")
            page.add_line(
                f"Known states: set the output neuron to {state} and give one pulse. Its active weights "
                f"go {way} by {kernel.OUTPUT_STEP}, and its net becomes {traced.correction.net:+d}. "
                "Unknown states: only repeat the input, as below.",
                NOTE,
            )
        self._add_headers(traced.repetitions)
        # By net, so that neurons which behave alike stand together.
        for neuron in np.argsort(-traced.nets[:-1][:_MOST_NEURONS], kind="stable").tolist():
            self._add_neuron(traced, neuron, self._hidden[neuron], kernel.HIDDEN_STEP)
        if len(self._hidden) > _MOST_NEURONS:
            page.add_line(f"and {len(self._hidden) - _MOST_NEURONS:,} more hidden neurons", NOTE)
        self._add_neuron(traced, -1, "Output neuron", kernel.OUTPUT_STEP)
        self._add_summary(traced)
        self._add_output_weights(traced)
        page.advance()

    def _add_row(self, label: str, panels: Iterable[Sequence[Value]], style: Style) -> None:
        """Draw a label, and some cells from the start of each panel."""
        if label:
            self._page.put(1, [label], replace(BODY, bold=True))
        for left, cells in zip(self._lefts, panels, strict=True):
            self._page.put(left, cells, style)
        self._page.advance()

    def _add_headers(self, repetitions: Sequence[Repetition]) -> None:
        def describe(pain: int, pace: int) -> str:
            pains = f"Pain {pain} to {pain + kernel.PAINS_PER_PACE - 1}: a" if self._hidden else "A"
            return f"{pains} pulse on {_PACE_NAMES[pace]}"

        titles = ([describe(each.pain, each.pace)] for each in repetitions)
        self._add_row("", titles, replace(styles.LABEL, colour=styles.NAVY))
        if self._hidden:
            self._add_row("", ([_PACE_EFFECTS[each.pace]] for each in repetitions), NOTE)
        self._add_header_row("Tick", "Net", _BESIDE_TICKS)
        pulses = (["●" if is_pulse else None for is_pulse in each.pulses] for each in repetitions)
        self._add_row("Input pulse", pulses, _CENTRED)

    def _add_header_row(self, first: str, second: str, beside: Sequence[str | None]) -> None:
        page = self._page
        page.put(1, [first], _HEADER)
        page.put(2, [second], replace(_HEADER, align="right"))
        for left in self._lefts:
            page.put(left, range(1, self._ticks + 1), replace(_HEADER, align="center"))
            page.put(left + self._ticks, beside[:-1], replace(_HEADER, align="right"))
            page.put(left + self._ticks + len(beside) - 1, beside[-1:], replace(_HEADER, align="center"))
        page.advance()

    def _add_neuron(self, traced: BoxTrace, neuron: int, name: str, step: int) -> None:
        page = self._page
        is_output = neuron < 0
        page.put(1, [name], replace(BODY, bold=is_output, size=10 if is_output else 9))
        page.put(2, [int(traced.nets[neuron])], replace(_SIGNED, bold=is_output))
        for left, repetition in zip(self._lefts, traced.repetitions, strict=True):
            states, learning = repetition.states[:, neuron].tolist(), repetition.learning[:, neuron].tolist()
            for column, (state, sign) in enumerate(zip(states, learning, strict=True), left):
                page.put(column, [Y[state]], _choose_style(state, sign))
            change = sum(learning) * step if any(learning) else None
            page.put(
                left + self._ticks, [change, int(repetition.nets[neuron])], replace(_SIGNED, bold=is_output)
            )
            cycle = repetition.cycle[:, neuron]
            if is_output and self._hidden:
                cycle = np.tile(cycle, kernel.BEAT_TICKS)[kernel.BEAT_TICKS - 1 :: kernel.BEAT_TICKS]
            pattern = " ".join("0+−"[y] for y in find_shortest_period(cycle).tolist())
            page.put(left + self._ticks + 2, [f"({pattern})"], _CENTRED)
        page.advance()

    def _add_summary(self, traced: BoxTrace) -> None:
        def describe_cycle(ticks: int) -> str:
            return "Z stands still." if ticks == 1 else f"Z repeats every {ticks} ticks, as in the O column."

        def describe_outcome(net: int) -> str:
            fires = net >= 1
            does = f"{'still' if fires == traced.fires else 'now'} {'fires' if fires else 'does not fire'}"
            return f"The box {does}: net {traced.nets[-1]:+d} → {net:+d}."

        states = ([f"Z{number}" for number in each.network_states] for each in traced.repetitions)
        self._add_row("Network state Z", states, replace(_CENTRED, fill=styles.PALE_GREY))
        self._add_row("Output state O", ([describe_cycle(len(r.cycle))] for r in traced.repetitions), BODY)
        self._add_row("Afterwards", ([describe_outcome(r.nets[-1])] for r in traced.repetitions), BODY)
        self._page.advance()

    def _add_output_weights(self, traced: BoxTrace) -> None:
        page = self._page
        names = (*self._hidden, BIAS) if self._hidden else self._line_names
        steps = [
            np.diff(r.output_weights, axis=0, prepend=[traced.output_weights]) for r in traced.repetitions
        ]
        changed = np.flatnonzero(np.any(steps, axis=(0, 1))).tolist()
        self._add_header_row("Output neuron's weights", "Before", ("Change", "After", None))
        for line in changed[:_MOST_LINES]:
            before = int(traced.output_weights[line])
            page.put(1, [names[line], before], _SMALL)
            for left, step in zip(self._lefts, steps, strict=True):
                moves = step[:, line].tolist()
                page.put(left, [move or None for move in moves], replace(_SIGNED, align="center"))
                page.put(left + self._ticks, [int(sum(moves))], _SIGNED)
                page.put(left + self._ticks + 1, [int(before + sum(moves))], _SMALL)
            page.advance()
        if len(changed) > _MOST_LINES:
            page.add_line(f"and {len(changed) - _MOST_LINES:,} more lines that change", NOTE)
