"""A stock Streamlit page with three charts and next to no computing: four curves, 200 arrows, a contour."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

radius = st.slider("Radius", 0.0, 1.0, 0.1)
z = np.linspace(-3, 3, 1000)
starts = z[::5]
arrows = np.column_stack([starts, starts + radius, np.full(200, np.nan)]).ravel()
st.plotly_chart(go.Figure([go.Scatter(x=z, y=np.sin(k * z + radius)) for k in range(1, 5)]))
st.plotly_chart(go.Figure(go.Scatter(x=arrows, y=np.tile([1, 0, np.nan], 200), mode="lines+markers")))
st.plotly_chart(go.Figure(go.Contour(z=np.sin(np.outer(z[::10], z[::10]) * radius))))
