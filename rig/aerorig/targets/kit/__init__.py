"""The rig's half of the C kit in target-agents/kit. See docs/reference/kit-protocol.md."""
