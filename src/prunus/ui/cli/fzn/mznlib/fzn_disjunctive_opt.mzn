include "fzn_disjunctive.mzn";

% An absent task takes no time.
predicate fzn_disjunctive_opt(array[int] of var opt int: s, array[int] of var int: d) =
  fzn_disjunctive([prunus_start(t) | t in s], [occurs(s[i]) * d[i] | i in index_set(s)]);
