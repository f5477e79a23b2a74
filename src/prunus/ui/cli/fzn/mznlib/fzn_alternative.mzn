% The first of each array is the task, and the rest are its options.
predicate prunus_alternative(
  array[int] of var bool: present, array[int] of var int: s, array[int] of var int: d
);

predicate fzn_alternative(
  var opt int: s0, var int: d0, array[int] of var opt int: s, array[int] of var int: d
) =
  let { array[int] of var opt int: all = [s0] ++ s } in
  prunus_alternative([occurs(t) | t in all], [prunus_start(t) | t in all], [d0] ++ d) /\
  (absent(s0) -> d0 = 0);
