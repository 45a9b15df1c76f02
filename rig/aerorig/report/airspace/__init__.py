"""The pages of an airspace, and of a campaign of them."""
