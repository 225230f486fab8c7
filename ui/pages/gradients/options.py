"""What the Gradients view is set to."""

from ...runtime.views import ViewOptions


class GradientsOptions(ViewOptions, frozen=True):
    """Nothing but its page."""
