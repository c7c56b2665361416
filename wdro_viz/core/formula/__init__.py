"""Typed losses: parsed against a list of operations, and searched for jumps by interval arithmetic."""
