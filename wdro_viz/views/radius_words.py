"""What to say of a radius that held-out rows chose."""

from markupsafe import Markup

from wdro_viz.text import rich


def why_zero() -> Markup:
    return rich(
        "No larger radius did better on the held-out rows. They are like the rest of the data, so they reward "
        "caution only where it curbs overfitting, and say nothing of a shift."
    )
