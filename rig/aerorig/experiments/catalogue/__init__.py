"""Catalogues of requirements, as users keep them. `file` reads any of them."""
