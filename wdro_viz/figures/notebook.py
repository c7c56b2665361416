"""A plotly figure that also shows in a notebook's export to HTML, where plotly's own default is dropped."""

import itertools
import json
import tempfile
from typing import Any

import plotly.graph_objects as go
import plotly.io as pio
from plotly.offline import get_plotlyjs, get_plotlyjs_version

_CONFIG = {"showSendToCloud": False, "displaylogo": False, "responsive": True}
_SHOWN = itertools.count()


def _library() -> str:
    """plotly.js is 5 MB, so only a kernel's first chart carries it. The rest fetch it if that chart has gone."""
    if not next(_SHOWN):
        return f"<script>{get_plotlyjs()}</script>"
    tag = f'<script src="https://cdn.plot.ly/plotly-{get_plotlyjs_version()}.min.js"><\\/script>'
    return (
        f"<script>if (!window.Plotly && document.readyState === 'loading') document.write('{tag}')</script>"
    )


class Figure(go.Figure):
    def show(self, *args: Any, **kwargs: Any) -> None:
        """Hosts such as Colab, and a renderer that the user has chosen, keep plotly's own way."""
        renderer = None if args or kwargs else pio.renderers.default
        if renderer in ("plotly_mimetype", "vscode"):
            from IPython.display import display

            html = self.to_html(_CONFIG, include_plotlyjs=False, full_html=False)
            native = json.loads(self.to_json()) | {"config": _CONFIG}
            display({"application/vnd.plotly.v1+json": native, "text/html": _library() + html}, raw=True)
        elif renderer in ("browser", ""):
            # plotly's own way starts a server, and waits for ever where there is no browser to call on it.
            with tempfile.NamedTemporaryFile(prefix="wdro-viz-", suffix=".html", delete=False) as page:
                self.write_html(page.name, _CONFIG, auto_open=True)
        else:
            super().show(*args, **{"config": _CONFIG} | kwargs)

    def _ipython_display_(self) -> None:
        self.show()
