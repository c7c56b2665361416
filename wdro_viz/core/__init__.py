"""The mathematics. Nothing here imports Streamlit or plotly."""
