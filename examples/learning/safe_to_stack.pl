% When is it safe to put one thing on another? Litres, grams to the litre, and grams.
%
%   troupe learn examples/learning/safe_to_stack.pl "safe_to_stack(crate, stand)"

:- operational(volume/2, density/2, fragile/1).

safe_to_stack(_, Y) :- \+ fragile(Y).
safe_to_stack(X, Y) :- lighter(X, Y).

lighter(X, Y) :- weight(X, WX), weight(Y, WY), WX < WY.

weight(Thing, Grams) :- volume(Thing, V), density(Thing, D), Grams is V * D.
weight(Thing, 5000) :- type(Thing, end_table).

% The example. The stand is fragile, so the proof has to weigh both.
on(crate, stand).
type(crate, box).
type(stand, end_table).
color(crate, red).
color(stand, blue).
volume(crate, 10).
density(crate, 100).
fragile(stand).
