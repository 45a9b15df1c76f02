"""Runs Robot Framework suites, and gives each test its verdict."""
