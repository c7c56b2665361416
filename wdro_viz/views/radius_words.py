"""What to say of a radius that held-out rows chose."""

from markupsafe import Markup

from wdro_viz.text import rich


def why_zero() -> Markup:
    return rich(
        "No larger radius did better on the held-out rows, which come from the same data and are not attacked. "
        "That does not make ϱ = 0 safe against a shift."
    )
