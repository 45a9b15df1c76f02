"""The modems' benchmarks. Run them from the project's root, as `make bench` does."""
