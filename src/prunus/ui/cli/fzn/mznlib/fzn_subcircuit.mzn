predicate fzn_subcircuit(array[int] of var int: x) = prunus_subcircuit(x, prunus_first_index(x));
