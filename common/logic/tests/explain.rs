//! Generalising from a proof.

use troupe_logic::{Fact, Facts, Knowledge, Operational, Theory, parse_clauses};

#[test]
fn the_letters_own_colour_is_left_out() {
    let mut theory = Theory::default();
    let rules = "m(X) :- location(X, office_1), inside(X, Y), type(X, mail), color(Y, red), not bad(X).
        location(A, P) :- inside(A, P). inside(A, B) :- in(A, B). inside(A, C) :- in(A, B), inside(B, C).
        bad(L) :- color(L, black). bad(L) :- on(L, F), type(F, floor). bad(z).";
    parse_clauses(rules).0.into_iter().for_each(|(clause, _)| theory.add(clause));
    let facts = ["in(a, b)", "in(b, office_1)", "kind(a, mail)", "color(a, white)", "color(b, red)"];
    let facts: Facts = facts.iter().map(|fact| fact.parse::<Fact>().unwrap()).collect();
    let explain =
        |goal: &str| Knowledge::new(&theory, &facts).explain(&goal.parse().unwrap(), &Operational::default());
    assert_eq!(
        explain("m(a)").unwrap().rule.to_term().to_string(),
        "m(X) :- inside(X, office_1), inside(X, Y), type(X, mail), color(Y, red), \
         not (color(X, black) ; on(X, F), type(F, floor) ; X = z)"
    );
    assert_eq!(explain("m(b)").unwrap_err().to_string(), "the proof fails at `type(b, mail)`");
}
