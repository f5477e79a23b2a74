include "fzn_cumulative.mzn";

% An absent task demands nothing.
predicate fzn_cumulative_opt(
  array[int] of var opt int: s, array[int] of var int: d, array[int] of var int: r, var int: b
) = fzn_cumulative([prunus_start(t) | t in s], d, [occurs(s[i]) * r[i] | i in index_set(s)], b);
