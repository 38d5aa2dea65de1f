% Which mail is Professor A's? The first lesson of "The Virtual Apprentice".
%
%   troupe learn examples/learning/mail.pl "mail_to_prof_a(obj1)"

% Colour, spatial relations and type are always operational, so no directive is needed.
mail_to_prof_a(X) :-
    location(X, office_1),
    inside(X, Y),
    type(X, mail),
    type(Y, container),
    color(Y, red).

location(Thing, Place) :- inside(Thing, Place).

% The example: a white letter in a red tray. The tray's colour matters, and the letter's does not.
inside(obj1, office_1).
inside(obj1, obj2).
type(obj1, mail).
type(obj2, container).
color(obj1, white).
color(obj2, red).
