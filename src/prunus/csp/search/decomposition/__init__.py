"""Dantzig-Wolfe decomposition of an integer program, as suits a roster: people tied by cover.

The modules, in the order of the work:

    communities  finding the blocks, such as people
    partition    their rows, and whether they are worth the work
    stages       finding a block's stages, such as days
    diagrams     a block's own rules as a decision diagram, whose paths are its *lines*
    pricing      the cheapest line at given prices
    master       the mixture of lines that best meets the rows that are left
    packing      the memory of pricing
    layout       that of the master, and the bound that it proves
    dive         column generation, and the way from its mixture to a solution
"""
