"""What the Gradients view is set to."""

from ...runtime.views import ViewOptions


class GradientsOptions(ViewOptions, frozen=True):
    """This view remembers only which page is shown."""
