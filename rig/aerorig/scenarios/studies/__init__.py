"""Other people's measurements of single operations, repeated and set beside their figures."""
