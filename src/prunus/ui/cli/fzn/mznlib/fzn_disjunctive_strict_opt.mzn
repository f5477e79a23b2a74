include "fzn_disjunctive_opt.mzn";

% The propagator lets a task of no duration lie inside another, so such tasks also go by pairs.
predicate fzn_disjunctive_strict_opt(array[int] of var opt int: s, array[int] of var int: d) =
  fzn_disjunctive_opt(s, d) /\
  forall(i in index_set(d))(d[i] >= 0) /\
  forall(i, j in index_set(s) where i < j /\ min(lb(d[i]), lb(d[j])) <= 0)(
    absent(s[i]) \/ absent(s[j]) \/
    prunus_start(s[i]) + d[i] <= prunus_start(s[j]) \/
    prunus_start(s[j]) + d[j] <= prunus_start(s[i])
  );
