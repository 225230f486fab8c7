"""The figures that `playground plot` knows, by view. They are listed here so that `--help` needs no Qt."""

NAMES_BY_VIEW = {
    "train": "network prediction comparison error folded read-outs",
    "step": "step example activation",
    "surface": "surface solid path cut race",
    "hessian": (
        "eigenvalues histogram extremes eigenvector profile hessian cost jacobian sensitivity "
        "deltas gradients units"
    ),
    "regularize": (
        "sweep sweep-fit sweep-low sweep-middle sweep-high "
        "stopping-errors decay-errors stopping-fit decay-fit stopping-paths effective-parameters "
        "prior-draws rescaled-decay rescaled-prior weight-mixture weight-components "
        "invariance copies copy-images tangents tangent-images tikhonov-fit noise-fit slope-images radius "
        "shifted-maps tangent-distance distance-curves"
    ),
    "density": "density density-section mixing means widths arm arm-angles",
    "bayes": (
        "bands posterior-draws spread unmoderated moderated posterior-ellipse weight-uncertainty "
        "evidence-fit evidence-rounds evidence-table evidence-eigenvalues evidence-relevance "
        "size-evidence size-error size-fit"
    ),
    "activations": (
        "activation-functions activation-slopes net-inputs net-input-histogram net-inputs-by-unit "
        "approximation approximation-slopes approximation-error maxout maxout-slope maxout-unit "
        "activation-race activation-race-validation"
    ),
    "autodiff": "expression symbolic-growth difference-error secants static-graph dynamic-graph",
}


def names_of(*views: str) -> list[str]:
    return [name for view in views for name in NAMES_BY_VIEW[view].split()]


PLOT_NAMES = names_of(*NAMES_BY_VIEW)
