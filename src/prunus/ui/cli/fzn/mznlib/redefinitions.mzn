% Set variables become Booleans.
include "nosets.mzn";

% FlatZinc's arrays have one dimension and count from 1, so these take flat arrays and offsets.
predicate prunus_circuit(array[int] of var int: x, int: first);
predicate prunus_subcircuit(array[int] of var int: x, int: first);
predicate prunus_inverse(array[int] of var int: f, int: f_first, array[int] of var int: g, int: g_first);
predicate prunus_regular(
  array[int] of var int: x, int: states, array[int] of int: symbols, array[int] of int: moves,
  int: start, set of int: accepting
);
predicate prunus_table(array[int] of var int: x, array[int] of int: cells);
predicate prunus_table_reif(array[int] of var int: x, array[int] of int: cells, var bool: b);

function int: prunus_first_index(array[int] of var int: x) =
  if length(x) = 0 then 1 else min(index_set(x)) endif;

% `deopt` refuses a constant that is absent.
function var int: prunus_start(var opt int: t) =
  if not is_fixed(t) then deopt(t) elseif absent(fix(t)) then 0 else deopt(fix(t)) endif;
