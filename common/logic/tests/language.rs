//! The rule language, from text to answers.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use troupe_logic::{
    Bindings, Fact, Facts, Gauges, Knowledge, Name, Ontology, Term, Theory, Topic, parse_clauses,
};

struct Mood;

impl Gauges for Mood {
    fn read(&self, name: &Name) -> Option<i64> {
        (name == "fear").then_some(70)
    }
}

#[track_caller]
fn check(program: &str, query: &str, expected: &str) {
    let classes = [
        ("thing", vec![]),
        ("tool", vec!["thing"]),
        ("light", vec!["thing"]),
        ("torch", vec!["tool", "light"]),
    ];
    let classes = classes.map(|(name, parents)| (name.into(), parents.into_iter().map(Name::from).collect()));
    let (mut theory, mut facts) = (Theory::new(Ontology::new(classes)), Facts::default());
    let (clauses, errors) = parse_clauses(program);
    assert_eq!(errors, []);
    for (clause, _) in clauses {
        match Fact::try_from(clause.to_term()) {
            Ok(fact) if *clause.body() == Term::TRUE && fact.name() != "tabled" => drop(facts.insert(fact)),
            _ => theory.add(clause),
        }
    }
    let knowledge = Knowledge { theory: &theory, facts: &facts, gauges: &Mood };
    let show =
        |found: &Bindings| found.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>();
    let actual = match knowledge.all(&query.parse().unwrap(), &Bindings::default()) {
        Ok(all) if all.is_empty() => "no".into(),
        Ok(all) => all.iter().map(|found| format!("({})", show(found).join(" "))).collect(),
        Err(error) => error.to_string(),
    };
    assert_eq!(actual, expected);
}

const HOUSE: &str = "in(key, box). in(box, hall). in(cat, hall). % a comment
    inside(X, Y) :- in(X, Y).  inside(X, Y) :- in(X, Z), inside(Z, Y).";

#[test]
fn tabled_rules_end_on_circles_and_give_each_answer_once() {
    let program = "road(a, b). road(b, c). road(c, a). road(c, d). town(a). town(d). town(e).
        tabled([linked]).  linked(X, Z) :- linked(X, Y), road(Y, Z).  linked(X, Y) :- road(X, Y).
        tabled([odd, even]).  even(a).  even(Y) :- odd(X), road(X, Y).  odd(Y) :- even(X), road(X, Y).
        tabled([doomed]).  doomed(X) :- member(X, [a, b, c, d]), not (road(X, Y), not doomed(Y)).
        tabled([remote]).  remote(X) :- town(X), not linked(a, X).  remote(X) :- remote(X).
        tabled([vague]).  vague(_) :- town(a).";
    check(program, "linked(b, X)", "(X=a)(X=b)(X=c)(X=d)");
    check(program, "linked(X, X)", "(X=a)(X=b)(X=c)");
    check(program, "linked(a, e) ; linked(d, _)", "no");
    check(program, "odd(d), even(d)", "()");
    check(program, "doomed(X)", "(X=d)");
    check(program, "remote(X)", "(X=e)");
    check(program, "vague(X)", "a rule for the tabled `vague` left an argument with no value");
}

#[test]
fn a_condition_that_names_a_place_is_not_concerned_with_any_other() {
    let topics = Theory::default().topics(&"in(Who, hall)".parse().unwrap());
    let concerns = |fact: &str| Topic::all_of(&fact.parse().unwrap()).any(|topic| topics.contains(&topic));
    assert_eq!(["in(cat, hall)", "in(cat, yard)", "near(cat, hall)"].map(concerns), [true, false, false]);
}

#[test]
fn rules_recurse_and_solutions_come_in_sorted_order() {
    check(HOUSE, "inside(X, hall)", "(X=box)(X=cat)(X=key)");
    check(HOUSE, "inside(key, Y)", "(Y=box)(Y=hall)");
    check(HOUSE, "inside(hall, _)", "no");
}

#[test]
fn negation_disjunction_and_counting_bind_only_what_they_should() {
    check(HOUSE, "in(X, hall), not in(_, X)", "(X=cat)");
    check(HOUSE, "in(X, hall), \\+ (in(Y, X), Y = key)", "(X=cat)");
    check(HOUSE, "in(X, box) ; X = moon", "(X=key)(X=moon)");
    check(HOUSE, "count(in(_, hall), N)", "(N=2)");
    check(HOUSE, "member(X, [cat, dog]), in(X, _)", "(X=cat)");
    check(HOUSE, "f(X, b) = f(a, Y), X \\= Y, var(Z), nonvar(X)", "(X=a Y=b)");
}

#[test]
fn types_follow_every_parent_and_come_once() {
    let things = "kind(a, torch). kind(a, tool). kind(b, light).";
    check(things, "type(X, thing)", "(X=a)(X=b)");
    check(things, "type(a, C)", "(C=light)(C=thing)(C=tool)(C=torch)");
    check(things, "type(b, tool)", "no");
}

#[test]
fn arithmetic_is_whole_checked_and_reads_gauges() {
    check("", "X is 2 + 3 * 4 - -1, Y is -7 mod 3, Z is max(7 // 2, abs(-2))", "(X=15 Y=2 Z=3)");
    check("", "fear > 60, fear =< 70", "()");
    check("", "joy > 1", "`joy` is not a number");
    check("", "X is 1 / 0", "`1 / 0` divides by zero or is too large");
    check("", "X is 9223372036854775807 + 1", "`9223372036854775807 + 1` divides by zero or is too large");
    check("", "X > 1", "arithmetic met a variable that has no value yet");
}

#[test]
fn a_proof_that_would_never_end_is_stopped() {
    check("p(X) :- p(X), q.", "p(a)", "the rule for `p` was still calling itself 2000 deep");
    check(
        "d(0). d(1). d(2). d(3).",
        &("d(_), ".repeat(9) + "false"),
        "the proof did not end within 100000 steps; it was last trying `d`",
    );
    check("p :- not p.", "p", "the proof nests more than 24 deep");
    check("", "X = f(X)", "the proof nests more than 24 deep");
    check(
        "w(0, a). w(N, f(X, X, X)) :- N > 0, M is N - 1, w(M, X).",
        "w(20, X)",
        "the proof nests more than 24 deep",
    );
}

#[test]
fn each_bad_clause_is_located_and_the_rest_are_read() {
    let source = "good(a). bad(a b). Worse(a). type(a, b). late :- a and b. fine.";
    let (clauses, errors) = parse_clauses(source);
    let found: Vec<_> =
        errors.iter().map(|error| (&source[error.at.clone()], error.message.as_str())).collect();
    assert_eq!(clauses.len(), 2);
    assert_eq!(
        found,
        [
            ("b", "expected `,` or `)`, but found `b`"),
            ("Worse", "`Worse` is a variable, so it cannot take arguments"),
            ("type(a, b)", "`type` is built in, so no rule can define it"),
            ("and", "expected `,` or a full stop, but found `and`"),
        ]
    );
    assert!("(".repeat(100_000).parse::<Term>().unwrap_err().message.contains("nests more than"));
    assert_eq!("a <= b".parse::<Term>().unwrap_err().help.unwrap(), "write `=<` for \"at most\"");
}

fn terms() -> impl Strategy<Value = Term> {
    let names = || prop_oneof!["[a-zé]{1,3}", "\\PC{0,3}", "(,|;|-|\\+|=|:-|is|mod|not|\\[\\]|\\*)"];
    let leaves = prop_oneof![
        any::<i64>().prop_map(Term::Int),
        "[A-Z][a-z]?".prop_map(Term::var),
        any::<String>().prop_map(Term::text),
        names().prop_map(Term::atom),
    ];
    leaves.prop_recursive(4, 24, 3, move |inner| {
        (names(), prop::collection::vec(inner, 1..4)).prop_map(|(name, args)| Term::new(name, args))
    })
}

/// Few enough to meet again, and alike in the first bytes by which they are indexed.
fn keys() -> impl Strategy<Value = Term> {
    prop_oneof![
        (0..2i64).prop_map(Term::Int),
        "(abcdef)?[a\\x00]{0,2}".prop_map(Term::atom),
        "a?".prop_map(Term::text)
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_printed_term_parses_back_to_itself(term in terms()) {
        prop_assert_eq!(term.to_string().parse::<Term>(), Ok(term));
    }

    #[test]
    fn a_fact_that_changes_the_answers_to_a_condition_is_on_one_of_its_topics(
        condition in "(not )?[pqr]\\([abX], [abY]\\)([,;] (not )?[pqr]\\([abX], [abY]\\))?",
        facts in prop::collection::vec("[pqr]\\([abc], [abc]\\)", 1..8),
    ) {
        let mut theory = Theory::default();
        parse_clauses("r(X, Y) :- p(X, c), not q(Y, X).").0.into_iter().for_each(|(rule, _)| theory.add(rule));
        let query: troupe_logic::Query = condition.parse().unwrap();
        let facts: Vec<Term> = facts.iter().map(|fact| fact.parse().unwrap()).collect();
        let answers = |facts: &[Term]| {
            let facts: Facts = facts.iter().map(|fact| Fact::try_from(fact.clone()).unwrap()).collect();
            Knowledge::new(&theory, &facts).all(&query, &Bindings::default())
        };
        let topics = theory.topics(query.term());
        let is_on_topic = Topic::all_of(&facts[0]).any(|topic| topics.contains(&topic));
        prop_assert!(is_on_topic || answers(&facts) == answers(&facts[1..]));
    }

    #[test]
    fn no_text_panics_the_parser(source in "[a-cX_0-9 ()\\[\\],;.:=<\\\\+'\"%é-]{0,24}") {
        let (_, errors) = parse_clauses(&source);
        prop_assert!(errors.iter().all(|error| source.get(error.at.clone()).is_some()));
    }

    #[test]
    fn a_set_of_facts_forgets_its_history_and_its_indexes_agree_with_a_scan(
        edits in prop::collection::vec((0..3, "p|predicate_[ab]", keys(), keys()), 0..30),
    ) {
        let (mut facts, mut model) = (Facts::default(), std::collections::BTreeSet::new());
        for (edit, name, a, b) in edits {
            let fact = Fact::new(name.as_str(), [a.clone(), b.clone()]);
            match edit {
                0 => prop_assert_eq!(facts.remove(&fact), model.remove(&fact)),
                _ => prop_assert_eq!(facts.insert(fact.clone()), model.insert(fact)),
            }
            for (index, key, found) in [(0, &a, facts.with_first(&name, 2, &a)), (1, &b, facts.with_second(&name, 2, &b))] {
                let scanned = model.iter().filter(|fact| fact.name() == name && fact.args()[index] == *key);
                prop_assert_eq!(found, scanned.cloned().collect::<Vec<_>>());
            }
        }
        prop_assert_eq!(facts, model.into_iter().rev().collect::<Facts>());
    }
}
