//! Generalising from a proof.

use troupe_logic::{
    Explanation, Fact, Facts, Knowledge, Ontology, Operational, Predicate, Program, ProofError, Term, Theory,
    Unexplained, parse_clauses,
};

fn explain(source: &str, goal: &str) -> Explanation {
    Program::read(source).unwrap().explain(&goal.parse().unwrap()).unwrap()
}

#[track_caller]
fn check(source: &str, goal: &str, rule: &str) {
    assert_eq!(explain(source, goal).rule.to_term().to_string(), rule);
}

/// Why nothing is learned, and the text that is blamed.
fn setback<'a>(source: &'a str, goal: &str) -> (Unexplained, &'a str) {
    let setback = Program::read(source).unwrap().explain(&goal.parse().unwrap()).unwrap_err();
    (*setback.why, setback.at.map_or("", |at| &source[at]))
}

#[track_caller]
fn refused(source: &str, goal: &str, message: &str, blamed: &str) {
    let (why, text) = setback(source, goal);
    assert!(why.to_string().contains(message), "{why}");
    assert_eq!(text, blamed);
}

fn terms(texts: &[&str]) -> Vec<Term> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

#[test]
fn the_cup_is_the_textbooks() {
    check(
        include_str!("../../../examples/learning/cup.pl"),
        "cup(mug)",
        "cup(X) :- light(X), part_of(Handle, X), type(Handle, handle), part_of(Base, X), type(Base, bottom), \
         flat(Base), part_of(Hollow, X), type(Hollow, concavity), points_up(Hollow)",
    );
}

#[test]
fn safe_to_stack_is_the_textbooks() {
    check(
        include_str!("../../../examples/learning/safe_to_stack.pl"),
        "safe_to_stack(crate, stand)",
        "safe_to_stack(X, Y) :- volume(X, V), density(X, D), WX is V * D, type(Y, end_table), WX < 5000",
    );
}

const SCHOOL_RULES: &str = "
    inside(A, B) :- in(A, B).
    inside(A, C) :- in(A, B), inside(B, C).
    location(Thing, Place) :- inside(Thing, Place).
    filed(X, Hue) :- location(X, office_1), inside(X, Y), type(X, mail), type(Y, container), color(Y, Hue).
    laid_out(X, Hue) :- location(X, hallway_1), above(X, Y), type(Y, table), color(Y, Hue).
    unlike(Thing, Class) :- not type(Thing, Class).
    mail_to_prof_a(X) :- filed(X, red).
    mail_to_prof_b(X) :- filed(X, green).
    ready_for_transfer(X) :- laid_out(X, cyan).
    ready_for_post(X) :- laid_out(X, yellow).
    item_left_in_classroom(X) :-
        location(X, classroom), unlike(X, whiteboard), unlike(X, lecture_desk), unlike(X, student_chair).
    need_watering(X) :- type(X, plant), wilting(X).
    wilting(X) :- color(X, yellow).";

const SCHOOL_FACTS: &str = "
    kind(a, letter), color(a, white), in(a, tray_a), kind(tray_a, container), color(tray_a, red),
    kind(b, letter), color(b, white), in(b, tray_b), kind(tray_b, container), color(tray_b, green),
    in(tray_a, office_1), in(tray_b, office_1), in(parcel, hallway_1), in(flyer, hallway_1),
    above(parcel, t1), kind(t1, table), color(t1, cyan), above(flyer, t2), kind(t2, table), color(t2, yellow),
    in(scarf, classroom), color(scarf, red), kind(fern, plant), color(fern, yellow), in(fern, office_1),
    urgent(a), lost(b), lost(fern)";

/// Learns as a mind does: from sorted facts, an ontology, and an `inside` that has recursive rules.
fn in_school(more_rules: &str, goal: &str) -> Result<Explanation, Unexplained> {
    let classes = [("mail".into(), vec![]), ("letter".into(), vec!["mail".into()])];
    let mut theory = Theory::new(Ontology::new(classes));
    let (clauses, errors) = parse_clauses(&format!("{SCHOOL_RULES} {more_rules}"));
    assert_eq!(errors, []);
    clauses.into_iter().for_each(|(clause, _)| theory.add(clause));
    let facts: Term = SCHOOL_FACTS.parse().unwrap();
    let facts: Facts = facts.conjuncts().iter().map(|fact| Fact::try_from(fact.clone()).unwrap()).collect();
    Knowledge::new(&theory, &facts).explain(&goal.parse().unwrap(), &Operational::default())
}

#[test]
fn the_papers_six_rules_leave_out_the_letters_own_colour() {
    let filed = "inside(X, office_1), inside(X, Y), type(X, mail), type(Y, container)";
    let laid_out = "inside(X, hallway_1), above(X, Y), type(Y, table)";
    let left = "inside(X, classroom), not type(X, whiteboard), not type(X, lecture_desk), \
                not type(X, student_chair)";
    for (concept, example, body) in [
        ("mail_to_prof_a", "a", format!("{filed}, color(Y, red)")),
        ("mail_to_prof_b", "b", format!("{filed}, color(Y, green)")),
        ("ready_for_transfer", "parcel", format!("{laid_out}, color(Y, cyan)")),
        ("ready_for_post", "flyer", format!("{laid_out}, color(Y, yellow)")),
        ("item_left_in_classroom", "scarf", left.into()),
        ("need_watering", "fern", "type(X, plant), color(X, yellow)".into()),
    ] {
        let learned = in_school("", &format!("{concept}({example})")).unwrap();
        assert_eq!(learned.rule.to_term().to_string(), format!("{concept}(X) :- {body}"));
        assert_eq!(learned.pinned, []);
    }
}

#[test]
fn a_proof_has_the_examples_values_and_stops_at_operational_goals() {
    let proof = "\
mail_to_prof_a(a)
  filed(a, red)
    location(a, office_1)
      inside(a, office_1)
    inside(a, tray_a)
    type(a, mail)
    type(tray_a, container)
    color(tray_a, red)
";
    assert_eq!(in_school("", "mail_to_prof_a(a)").unwrap().proof.to_string(), proof);
}

#[test]
fn a_belief_that_is_not_operational_is_a_unit_clause() {
    let learned = in_school("rush(X) :- type(X, mail), not lost(X), urgent(X).", "rush(a)").unwrap();
    assert_eq!(learned.rule.to_term().to_string(), "rush(a) :- type(a, mail)");
    assert_eq!(learned.pinned, terms(&["urgent(a)"]));
    let learned = in_school("here(X) :- type(X, mail), not lost(X).", "here(a)").unwrap();
    assert_eq!(learned.rule.to_term().to_string(), "here(X) :- type(X, mail), not (X = b ; X = fern)");
}

#[test]
fn only_facts_that_tie_the_goal_are_pinned() {
    let source = "p(X) :- warm(C), color(X, C), q(Y), r(Y), X = Y. warm(red). q(a). r(a). color(a, red).";
    check(source, "p(a)", "p(a) :- color(a, red)");
    assert_eq!(explain(source, "p(a)").pinned, terms(&["q(a)", "r(a)"]));
}

#[test]
fn shared_variables_stay_shared_and_others_stay_apart() {
    let facts = "color(a, red). color(b, red). on(a, a).";
    for (rules, goal, rule) in [
        ("p(X, Y) :- color(X, C), color(Y, C).", "p(a, b)", "p(X, Y) :- color(X, C), color(Y, C)"),
        ("p(X, Y) :- color(X, C), color(Y, D).", "p(a, a)", "p(X, Y) :- color(X, C), color(Y, D)"),
        ("p(X, Y) :- q(X), q(Y). q(Z) :- color(Z, C).", "p(a, a)", "p(X, Y) :- color(X, C), color(Y, C2)"),
        ("p(X, Y) :- same(X, Y), on(X, Y). same(Z, Z).", "p(a, a)", "p(X, X) :- on(X, X)"),
        ("p(X) :- q(X), q(X). q(X) :- on(X, X), color(X, _).", "p(a)", "p(X) :- on(X, X), color(X, _)"),
        ("p(pair(A, _), _) :- on(A, A).", "p(pair(a, b), c)", "p(pair(A, X), X2) :- on(A, A)"),
        ("p(X) :- color(X, red).", "p(Which)", "p(X) :- color(X, red)"),
    ] {
        check(&format!("{rules} {facts}"), goal, rule);
    }
}

#[test]
fn a_recursion_is_unrolled_as_far_as_the_example_went() {
    let source = "over(X, Y) :- on(X, Y). over(X, Y) :- on(X, Z), over(Z, Y). on(a, b). on(b, c). on(c, d).";
    check(source, "over(a, d)", "over(X, Y) :- on(X, Z), on(Z, Z2), on(Z2, Y)");
}

#[test]
fn built_in_goals_are_kept_or_resolved_away() {
    for (body, learned) in [
        ("color(X, C), C = red", "color(X, red)"),
        ("color(X, blue) ; false ; true, color(X, red)", "color(X, red)"),
        ("color(X, C), member(C, [blue, red])", "color(X, C), member(C, [blue, red])"),
        ("color(X, C), C \\= blue, C \\== X, nonvar(C)", "color(X, C), C \\= blue, C \\== X, nonvar(C)"),
        ("color(X, C), C == red", "color(X, C), C == red"),
        ("count(hue(X, _), N), N * 2 >= 2", "count((color(X, C) ; color(X, C)), N), N * 2 >= 2"),
    ] {
        let source = format!("p(X) :- {body}. color(a, red). hue(T, C) :- color(T, C) ; color(T, C).");
        check(&source, "p(a)", &format!("p(X) :- {learned}"));
    }
    refused("p(X) :- var(Y), Y = X.", "p(a)", "only while a variable has no value", "var(Y)");
    refused("p(X) :- Y \\== X, Y = X.", "p(a)", "only while a variable has no value", "Y \\== X");
}

#[test]
fn a_negation_is_unfolded_into_every_way_that_it_could_fail() {
    for (rules, negation) in [
        (
            "bad(T) :- color(T, black). bad(T) :- on(T, F), type(F, floor).",
            "not (color(X, black) ; on(X, F), type(F, floor))",
        ),
        ("bad(T) :- not good(T). good(T) :- color(T, red).", "not not color(X, red)"),
        ("bad(z). bad(box(T)) :- color(T, red).", "not (X = z ; X = box(T), color(T, red))"),
        ("bad(T) :- like(T, b). like(Z, Z).", "not b = X"),
        (
            "bad(T) :- hue(H), color(T, H). hue(black). hue(grey).",
            "not ((H = black ; H = grey), color(X, H))",
        ),
        ("bad(T) :- inside(T, bin). inside(A, C) :- in(A, B), inside(B, C).", "not inside(X, bin)"),
        ("", "not bad(X)"),
    ] {
        let source = format!("p(X) :- color(X, red), \\+ bad(X). color(a, red). {rules}");
        check(&source, "p(a)", &format!("p(X) :- color(X, red), {negation}"));
    }
}

#[test]
fn a_recursive_negation_is_refused() {
    let source = "p(X) :- not under(X, b). under(A, B) :- on(B, A). under(A, C) :- on(B, A), under(B, C).";
    refused(source, "p(a)", "`under/2` is recursive", "not under(X, b)");
    check(&format!(":- operational(under/2). {source}"), "p(a)", "p(X) :- not under(X, b)");
}

#[test]
fn a_negation_may_have_variables_of_its_own() {
    check("p(X) :- not on(_, X).", "p(a)", "p(X) :- not on(_, X)");
    check("p(X) :- not on(Y, X), not(in(Y, X)).", "p(a)", "p(X) :- not on(Y, X), not in(Y, X)");
}

#[test]
fn a_negation_over_an_unbound_variable_is_an_error_whether_or_not_it_holds() {
    for (rules, goal, blamed) in [
        ("p(X) :- not on(Y, X), color(Y, red).", "p(a)", "not on(Y, X)"),
        ("p(X) :- not on(Y, X), color(Y, red).", "p(b)", "not on(Y, X)"),
        ("p(Y) :- \\+ in(Y, b).", "p(Any)", "\\+ in(Y, b)"),
        ("p(X) :- q(X, _). q(X, Y) :- not on(Y, X).", "p(a)", "not on(Y, X)"),
        ("p(X) :- not (not on(Y, X), color(Y, red)).", "p(a)", "not on(Y, X)"),
        ("p(X) :- Y \\= X, color(Y, red).", "p(a)", "Y \\= X"),
        ("p(X) :- count(on(Y, X), 0), color(Y, red).", "p(a)", "count(on(Y, X), 0)"),
    ] {
        refused(&format!("{rules} on(a, b). color(a, red)."), goal, "while `Y` has no value", blamed);
    }
}

#[test]
fn a_failure_is_that_of_the_attempt_that_got_furthest() {
    // The first way to lift takes more steps than the whole of the attempt that gets past it.
    let source = "
        cup(X) :- lifts(X), stands(X).
        lifts(X) :- on(X, _), on(X, _), on(X, _), on(X, _), on(X, _), color(X, gold).
        lifts(_).
        stands(X) :- on(X, Base), on(Base, Below).
        on(a, b).";
    let why =
        Unexplained::Fails { goal: "on(b, Below)".parse().unwrap(), within: terms(&["cup(a)", "stands(a)"]) };
    assert_eq!(setback(source, "cup(a)"), (why, "on(Base, Below)"));
    refused("p(a). p(b).", "p(c)", "fails at `p(c)`", "p(a)");
    refused("p(a).", "q(a)", "fails at `q(a)`", "");
    assert_eq!(
        in_school("", "mail_to_prof_a(b)").unwrap_err().to_string(),
        "the proof fails at `color(tray_b, red)`"
    );
}

#[test]
fn clauses_are_tried_as_written() {
    check("p(X) :- q(C), color(X, C). q(z). q(b). color(a, b). color(a, z).", "p(a)", "p(X) :- color(X, z)");
    check("p(X) :- color(X, red). p(a). color(a, red).", "p(a)", "p(X) :- color(X, red)");
    check(
        "p(X) :- type(X, mail). type(X, mail) :- type(X, letter). type(a, letter).",
        "p(a)",
        "p(X) :- type(X, mail)",
    );
}

#[test]
fn thousands_of_facts_do_not_use_up_the_budget() {
    let facts: String = (0..3000).map(|n| format!("on(t{n}, s). color(t{n}, c{n}).")).collect();
    check(
        &format!("p(S) :- on(X, S), color(X, c2999). {facts}"),
        "p(s)",
        "p(S) :- on(X, S), color(X, c2999)",
    );
}

#[test]
fn only_a_concept_can_be_learned() {
    for goal in ["on(a, b)", "type(a, b)", "X", "3", "p, p", "not q", "1 < 2"] {
        refused("p. on(a, b).", goal, "no rule can be learned", "");
    }
}

#[test]
fn an_endless_or_broken_proof_is_blamed_on_a_goal() {
    refused("over(X, Z) :- over(X, Y), on(Y, Z).", "over(a, b)", "still calling itself", "over(X, Y)");
    let ring = "over(X, Y) :- on(X, Y). over(X, Z) :- over(X, Y), on(Y, Z). on(a, b). on(b, a).";
    refused(ring, "over(a, c)", "did not end", "over(X, Y)");
    refused("p(X) :- not p(X).", "p(a)", "nests more than", "not p(X)");
    refused("p(X) :- X > 0, X > Y.", "p(1)", "no value yet", "X > Y");
    let (why, _) = setback("p(G) :- G.", "p(a)");
    assert!(matches!(why, Unexplained::Proof { error: ProofError::NotAGoal, clause: Some(_) }), "{why:?}");
}

#[test]
fn a_long_proof_is_fine_and_a_huge_one_is_an_error() {
    let down = "down(0). down(N) :- N > 0, M is N - 1, down(M).";
    assert_eq!(explain(down, "down(1500)").rule.body().conjuncts().len(), 3000);

    let chain = |length: usize, body: &str| -> String {
        (0..length).map(|n| format!("q{n}(X) :- {}. ", body.replace('#', &(n + 1).to_string()))).collect()
    };
    for source in [
        format!("p(X) :- not q0(X). {}", chain(1000, "q#(X)")),
        format!("p(X) :- not (on(X, X), q0(X)). {}", chain(40, "q#(X), q#(X)")),
        format!("p(X) :- not (on(X, X), q0(X)). {}", chain(30, "not q#(X)")),
        format!("p(X) :- q0(X). {} q20(_).", chain(20, "q#(f(X, X))")),
        "p(X) :- Y = f(Y), on(X, _). on(a, b).".into(),
    ] {
        assert_eq!(setback(&source, "p(a)").0, Unexplained::TooLarge, "{source}");
    }
}

#[test]
fn directives_are_read_as_people_write_them() {
    for directive in [
        ":- operational(q/1). :- operational(r/1).",
        ":- operational([q/1, r/1]).",
        ":- operational((q/1, r/1)).",
        ":- operational q/1, r/1.",
        ":- dynamic q/1, r/1. :- discontiguous([q/1]). :- dynamic(p/1). :- operational(q/1, r/1).",
    ] {
        let source = format!("p(X) :- q(X), r(X), on(X, b). q(a). r(a). on(a, b). {directive}");
        check(&source, "p(a)", "p(X) :- q(X), r(X), on(X, b)");
    }
    let source = ":- use_module(library(lists)).\n:- operational(q).\n:- operational(q/(-1)).\n:- operationl(q/1).\np(a b).\np.";
    let errors = Program::read(source).err().unwrap();
    let lines: Vec<usize> =
        errors.iter().map(|error| source[..error.at.start].matches('\n').count()).collect();
    assert_eq!(lines, [1, 2, 3, 4]);
}

#[test]
fn an_operational_predicate_has_an_arity() {
    let mut operational = Operational::default();
    operational.add(Predicate::new("light", 1));
    assert!(operational.has(&Predicate::new("light", 1)) && operational.has(&Predicate::new("colour", 2)));
    assert!(!operational.has(&Predicate::new("light", 2)));
}
