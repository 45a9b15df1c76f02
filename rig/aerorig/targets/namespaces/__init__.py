"""Network namespaces whose only way out is a TUN device that the rig holds."""
