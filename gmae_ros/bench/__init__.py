"""Benchmarks of the running nodes, over DDS."""
