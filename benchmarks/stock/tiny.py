"""The floor: a stock Streamlit page with one slider and one tiny chart."""

import plotly.graph_objects as go
import streamlit as st

radius = st.slider("Radius", 0.0, 1.0, 0.1)
st.plotly_chart(go.Figure(go.Scatter(x=[0, 1, 2], y=[0, radius, 1]), {"height": 250}))
