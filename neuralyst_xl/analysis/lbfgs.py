"""L-BFGS, which minimises a smooth function from its gradients."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from neuralyst_xl.engine.arrays import Floats

_STEPS = 300
_MEMORY = 10


def minimise(loss_and_gradient: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """L-BFGS, with a backtracking line search."""
    loss, gradient = loss_and_gradient(point)
    memory: list[tuple[Floats, Floats]] = []
    step = -gradient
    for _ in range(_STEPS):
        if np.abs(gradient).max() < 1e-7:
            break
        next_loss, next_gradient = loss_and_gradient(point + step)
        if next_loss > loss + 1e-4 * np.vdot(gradient, step):
            step = step / 2
            continue
        if np.vdot(step, next_gradient - gradient) > 0:
            memory = [*memory[1 - _MEMORY :], (step, next_gradient - gradient)]
        point, loss, gradient = point + step, next_loss, next_gradient
        step = -_apply_inverse_hessian(gradient, memory)
    return point


def _apply_inverse_hessian(gradient: Floats, memory: Sequence[tuple[Floats, Floats]]) -> Floats:
    """The two-loop recursion: the gradient times the inverse Hessian that recent steps imply."""
    shares = []
    for step, change in reversed(memory):
        shares.append(np.vdot(step, gradient) / np.vdot(step, change))
        gradient = gradient - shares[-1] * change
    for step, change in memory[-1:]:
        gradient = gradient * (np.vdot(step, change) / np.vdot(change, change))
    for (step, change), share in zip(memory, reversed(shares), strict=True):
        gradient = gradient + (share - np.vdot(change, gradient) / np.vdot(step, change)) * step
    return gradient
