"""Campaigns: a matrix of configurations, each run many times. See docs/campaigns.md."""
