"""The mathematics. Nothing here imports Streamlit or plotly."""

import numpy as np

# Until glibc has seen one large block come and go, it hands freed memory back to the system at once. Fetching
# that again took a third of the solvers' time. This block is never touched, so it costs nothing.
np.empty(16 << 20, dtype=np.uint8)
