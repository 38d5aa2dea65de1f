% What makes something a cup?
%
%   troupe learn examples/learning/cup.pl "cup(mug)"

:- operational([light/1, part_of/2, flat/1, points_up/1]).

cup(X) :- liftable(X), stable(X), open_vessel(X).

liftable(X) :- light(X), part_of(Handle, X), type(Handle, handle).
stable(X) :- part_of(Base, X), type(Base, bottom), flat(Base).
open_vessel(X) :- part_of(Hollow, X), type(Hollow, concavity), points_up(Hollow).

% The example. Its colour and its owner play no part in the proof, so the rule leaves them out.
light(mug).
color(mug, blue).
owner(mug, ada).
part_of(ear, mug).
part_of(foot, mug).
part_of(bowl, mug).
type(ear, handle).
type(foot, bottom).
type(bowl, concavity).
flat(foot).
points_up(bowl).
