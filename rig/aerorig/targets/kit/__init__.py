"""The rig's half of the C kit in target-agents/kit. docs/kit.md defines its protocol."""
