"""Markdown tables, printed a row at a time."""

MET, MISSED = "met", "missed"


def print_table(rows):
    """Each row is a dict of cells, by their headers. Gives whether no target is missed."""
    is_met, has_rows = True, False
    for row in rows:
        if not has_rows:
            print(f"\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(map(_show, row.values()))} |", flush=True)
        is_met, has_rows = is_met and not row.get("Target", "").endswith(MISSED), True
    return is_met


def state_target(target, is_met):
    return f"{target:.3g}, {MET if is_met else MISSED}"


def _show(cell):
    if isinstance(cell, float):
        return f"{cell:,.0f}" if cell >= 100 else f"{cell:#.{3 if cell >= 1 else 2}g}".rstrip(".")
    return f"{cell:,}" if isinstance(cell, int) else cell or ""
