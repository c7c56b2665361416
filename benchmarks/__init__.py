"""Side-by-side timings. Run `python -m benchmarks`."""
