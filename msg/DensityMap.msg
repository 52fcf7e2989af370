# Persons in each cell of a grid whose top left corner is the picture's.

uint32 width       # cells
uint32 height      # cells
float64 cell_size  # side of a cell, in the picture's pixels
float32[] persons  # row by row from the top; the sum is a number of people
