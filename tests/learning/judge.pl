% Judges what `troupe learn` said. The cases come on standard input, and each gets one line: its verdict.
%
%   case(Theory, Worlds, Example, Goals, Outcome)
%
% Theory is a list of clauses, and so is each world. The example is in the first world. Outcome is
% `failed` or learned(Rule, Steps), where a step is Depth-Goal.

:- initialization(main, main).
:- dynamic written/1.

operational(Goal) :- functor(Goal, Name, 2), memberchk(Name, [on, in, type, size]).

% SWI-Prolog 9.0.4 can lose the sharing in a last call: from `on(a, b)` and `p(_, Y) :- on(Y, Y)` it
% proves `p(a, _)`. In debug mode it does not optimise last calls.
main :- debug, prompt(_, ''), judge.

judge :-
    read(Case),
    (   Case == end_of_file
    ->  true
    ;   ( fault(Case, Fault) -> print(Fault) ; write(ok) ), nl, judge
    ).

fault(case(Theory, [World|_], Example, _, failed), provable) :-
    accepted(Theory, World, [Example], [_]).
fault(case(Theory, [World|_], Example, _, learned(_, _)), not_provable) :-
    accepted(Theory, World, [Example], []).
fault(case(Theory, [World|_], Example, _, learned(_, Steps)), other_proof(Ours)) :-
    load(Theory, World),
    once(phrase(steps(Example, 0), Ours)),
    \+ maplist(=@=, Ours, Steps).
fault(case(_, [World|_], Example, _, learned(Rule, _)), misses_its_example) :-
    accepted([Rule], World, [Example], []).
fault(case(Theory, Worlds, _, Goals, learned(Rule, _)), unsound(Goal, World)) :-
    member(World, Worlds),
    accepted([Rule], World, Goals, ByRule),
    accepted(Theory, World, ByRule, ByTheory),
    subtract(ByRule, ByTheory, [Goal|_]).

% SWI-Prolog itself proves these.
accepted(Rules, World, Goals, Accepted) :-
    load(Rules, World),
    include(holds, Goals, Accepted).

holds(Goal) :- program:Goal.

load(Rules, World) :-
    retractall(written(_)),
    forall(member(Name, [on, in, type, size, known, over, p0, p1, p2]),
           ( functor(Head, Name, 2), retractall(program:Head) )),
    append(Rules, World, Clauses),
    forall(member(Clause, Clauses), ( assertz(program:Clause), assertz(written(Clause)) )).

% The proof tree in pre-order. It reads the clauses as written, since compiling may rearrange them.
steps((A, B), Depth) --> !, steps(A, Depth), steps(B, Depth).
steps((A ; B), Depth) --> !, ( steps(A, Depth) ; steps(B, Depth) ).
steps(Goal, Depth) --> { leaf(Goal) }, !, { holds(Goal) }, [Depth-Goal].
steps(Goal, Depth) -->
    [Depth-Goal],
    { written(Clause), Below is Depth + 1 },
    ( { Clause = (Head :- Body) } -> { Head = Goal }, steps(Body, Below) ; { Clause = Goal } ).

leaf(Goal) :- operational(Goal).
leaf(member(_, _)).
leaf(Goal) :- predicate_property(Goal, built_in).
