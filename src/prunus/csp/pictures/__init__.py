"""Solutions, constraint graphs and the steps of the textbook algorithms, drawn."""
