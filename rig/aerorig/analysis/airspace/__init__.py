"""From the events of an airspace to its result, and from many results to a capacity."""
