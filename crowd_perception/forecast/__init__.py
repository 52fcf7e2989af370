"""How dense the crowd will be."""
