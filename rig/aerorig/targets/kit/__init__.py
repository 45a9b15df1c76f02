"""The rig's half of the C kit in target-agents/kit. docs/reference/kit.md defines its protocol."""
