"""Ready-made expressions to differentiate, among them the worked example of NNDL 4.5.3."""

from dataclasses import dataclass

from playground.messages import mark


@dataclass(frozen=True)
class Preset:
    label: str
    text: str
    # The first is the variable to differentiate by.
    values: tuple[tuple[str, float], ...]


PRESETS = {
    "nndl": Preset(
        mark("NNDL’s logistic unit"), "1 / (exp(−(w × x + b)) + 1)", (("w", 0.0), ("x", 1.0), ("b", 0.0))
    ),
    "baydin": Preset(mark("Baydin’s example"), "ln x₁ + x₁x₂ − sin x₂", (("x1", 2.0), ("x2", 5.0))),
    "twice": Preset(mark("A value used twice"), "b = a + a; c = b + b", (("a", 1.0),)),
    "shared": Preset(mark("A shared subexpression"), "sin(x × y) + exp(x × y)", (("x", 0.5), ("y", 2.0))),
    "map": Preset(mark("The logistic map"), "4x(1 − x)", (("x", 0.2),)),
    "branch": Preset(mark("A conditional"), "w × x² if x > 0 else sin(x)", (("x", 1.5), ("w", 2.0))),
}
