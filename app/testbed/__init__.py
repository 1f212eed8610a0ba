"""The real host with a scripted model, for the demo, the tests and the benchmarks."""
