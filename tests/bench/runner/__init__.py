"""Runs the same workloads on Quipu and its peers, and compares them."""
