//! Reading and grounding PDDL, and plans for it that are checked without the planner's help.

use std::collections::BTreeSet;

use troupe_planner::pddl::{Domain, Part, Problem, TooLarge, ground};
use troupe_planner::{Limits, Progress};

const BYTES: usize = 64 << 20;

/// The steps, or None if there is no plan.
#[track_caller]
pub fn plan(domain: &str, problem: &str, polish_nodes: u64) -> Option<Vec<String>> {
    let domain = Domain::read(domain).unwrap();
    let problem = Problem::read(problem, &domain).unwrap();
    let grounded = ground(&domain, &problem, BYTES).unwrap();
    match grounded.search(Limits { nodes: 20_000, bytes: BYTES, polish_nodes }).run(u64::MAX) {
        Progress::Solved(steps) => Some(steps.into_iter().map(|step| grounded.step(step)).collect()),
        Progress::Unsolvable => None,
        other => panic!("{other:?}"),
    }
}

fn whole(domain: &str, problem: &str) -> (String, String) {
    (format!("(define (domain d) {domain})"), format!("(define (problem p) (:domain d) {problem})"))
}

#[track_caller]
fn check(domain: &str, problem: &str, expected: &str) {
    let (domain, problem) = whole(domain, problem);
    assert_eq!(plan(&domain, &problem, 1000).map_or("none".into(), |steps| steps.join(" ")), expected);
}

/// Each mistake as its code, the text that it marks, and its message.
fn mistakes(domain: &str, problem: &str) -> String {
    let read = Domain::read(domain).map_err(|found| (domain, found));
    let read = read.and_then(|domain| Problem::read(problem, &domain).map_err(|found| (problem, found)));
    let Err((text, found)) = read else { return String::new() };
    let shown =
        found.iter().map(|m| format!("{} [{}] {}", m.code, &text[m.within.clone().unwrap()], m.message));
    shown.collect::<Vec<_>>().join("\n")
}

fn each(count: usize, form: impl Fn(usize) -> String) -> String {
    (0..count).map(form).collect::<Vec<_>>().join(" ")
}

const WALK: &str = "(:predicates (in ?r) (seen ?r) (door ?a ?b))
    (:action walk :parameters (?a ?b) :precondition (and (in ?a) (door ?a ?b))
     :effect (and (in ?b) (not (in ?a)) (seen ?b)))";

#[test]
fn case_is_ignored_in_keywords_and_names() {
    let problem = "(:objects hall Attic) (:INIT (IN HALL) (Door hall ATTIC)) (:Goal (AND (in attic)))";
    check(WALK, problem, "(walk hall attic)");
    check(&WALK.to_uppercase(), &problem.to_lowercase(), "(walk hall attic)");
}

#[test]
fn deletes_apply_before_adds_and_two_parameters_may_name_one_object() {
    check(WALK, "(:objects a) (:init (in a) (door a a)) (:goal (and (seen a) (in a)))", "(walk a a)");
    check(WALK, "(:objects a) (:init (in a) (door a a)) (:goal (not (in a)))", "none");
}

#[test]
fn loose_but_common_spellings_are_read() {
    let domain =
        "\u{feff}; é (\r\n(define(domain d)(:action a :effect(and(and)(and(p?x)))\r\n:precondition ()
        :parameters(?x -t))(:predicates(p ?x)(q ?x ?x))(:requirements :adl :fluents)(:action b))\u{1a}";
    let problem =
        "(define (problem p) (:goal (not (not (p o)))) (:objects - t o - t o) (:init (not (p o)))) ; end";
    assert_eq!(plan(domain, problem, 0).unwrap(), ["(a o)"]);
}

#[test]
fn a_parameter_takes_its_types_and_those_below_them() {
    let domain = "(:types cub - lion  lion - cat  lion - king  hen eel) (:constants leo - cub)
        (:predicates (fed ?x) (crowned ?x))
        (:action feed :parameters (?x - (either cat hen)) :effect (fed ?x))
        (:action crown :parameters (?x - king) :effect (crowned ?x))";
    let wanting = |goal| format!("(:objects tom - cat  meg - hen  sid - eel  rock) (:goal {goal})");
    check(domain, &wanting("(and (fed leo) (fed meg) (crowned leo))"), "(feed leo) (feed meg) (crown leo)");
    for goal in ["(fed sid)", "(fed rock)", "(crowned tom)"] {
        check(domain, &wanting(goal), "none");
    }
}

#[test]
fn equality_and_negation_hold_in_preconditions_and_goals() {
    let domain = "(:constants k) (:predicates (met ?a ?b) (shy ?a) (asleep ?a) (king ?a))
        (:action wake :parameters (?a) :effect (not (asleep ?a)))
        (:action crown :parameters (?a) :precondition (= ?a k) :effect (king ?a))
        (:action meet :parameters (?a ?b) :effect (met ?a ?b)
         :precondition (and (not (= ?a ?b)) (not (shy ?a)) (not (asleep ?b))))";
    for (goal, expected) in [
        ("(met a b)", "(wake b) (meet a b)"),
        ("(met a a)", "none"),
        ("(met b a)", "none"),
        ("(king k)", "(crown k)"),
        ("(king a)", "none"),
        ("(not (asleep b))", "(wake b)"),
        ("(not (shy b))", "none"),
        ("(shy a)", "none"),
        ("(= a b)", "none"),
        ("(and (shy b) (not (shy a)) (= a a) (not (= a b)) (not (king a)))", ""),
    ] {
        check(domain, &format!("(:objects a b) (:init (shy b) (asleep b)) (:goal {goal})"), expected);
    }
}

#[test]
fn costs_are_summed_and_count_only_under_a_metric() {
    let domain = "(:predicates (in ?r)) (:functions (toll ?a ?b) - number (total-cost))
        (:action go :parameters (?a ?b) :precondition (in ?a)
         :effect (and (not (in ?a)) (in ?b) (increase (total-cost) (toll ?a ?b)) (increase (total-cost) 2)))";
    let problem = |direct, metric| {
        let tolls = format!("(= (toll a b) 0) (= (toll b c) 1.0) (= (total-cost) 0) {direct}");
        format!("(:objects a b c) (:init (in a) {tolls}) (:goal (in c)) {metric}")
    };
    let metric = "(:metric minimize (total-cost))";
    check(domain, &problem("(= (toll a c) 4)", metric), "(go a b) (go b c)");
    check(domain, &problem("(= (toll a c) 2)", metric), "(go a c)");
    check(domain, &problem("(= (toll a c) 4)", ""), "(go a c)");
    check(domain, &problem("", ""), "(go a b) (go b c)");
}

#[test]
fn each_mistake_is_named_and_marked() {
    let action =
        |body: &str| format!("(:predicates (p ?x)) (:functions (f)) (:action a :parameters (?x) {body})");
    let goal = "(:objects o) (:goal (p o))";
    let in_domain = [
        (action(":effect (or (p ?x))"), "T0601 [or] `or` cannot be used like this here"),
        (action(":precondition (when (p ?x) (p ?x))"), "T0601 [when]"),
        (action(":precondition (imply (p ?x))"), "T0601 [imply]"),
        (action(":precondition (exists ?y (p ?y))"), "T0601 [?y] expected a list of variables"),
        (action(":precondition (exists (?y - tpye) (p ?y))"), "T0102 [tpye]"),
        (action(":precondition (and (exists (?y) (p ?y)) (p ?y))"), "T0102 [?y]"),
        (action(":agents (?x)"), "T0602 [:agents] consenting characters (`:agents`)"),
        (action(":effect (intends ?x (p ?x))"), "T0602 [intends] characters' intentions (`intends`)"),
        (action(":effect (when (p ?x) (increase (total-cost) 1))"), "T0602 [increase] costs under `when`"),
        (action(&format!(":effect (forall ({}) ())", each(100, |n| format!("?v{n}")))), "T0008"),
        (action(":precondition (> (f) 1)"), "T0602 [>] numeric fluents"),
        (action(":precondition (= (f) 1)"), "T0602 [=] numeric fluents"),
        (action(":effect (increase (f) 1)"), "T0602 [increase] numeric fluents"),
        (action(":effect (increase (total-cost) (* 2 (f)))"), "T0602 [*] numeric fluents"),
        (action(":effect (increase (total-cost) 0.5)"), "T0602 [0.5] fractional costs"),
        (action(":effect (increase (total-cost) -1)"), "T0602 [-1] negative costs"),
        (action(":effect (increase (total-cost) 5000000000)"), "T0008 [5000000000]"),
        (action(":effect (= ?x ?x)"), "T0601 [(= ?x ?x)]"),
        (action(":effect (and (q ?x) (p ?y))"), "T0102 [q] no predicate is named \"q\"\nT0102 [?y]"),
        (action(":effect (p ?x ?x)"), "T0202 [p] `p` takes 1 argument"),
        (action(":efect (p ?x)"), "T0601 [:efect]"),
        (action(":effect () :effect ()"), "T0004 [:effect]"),
        ("(:action a) (:action A)".into(), "T0004 [A]"),
        ("(:durative-action a)".into(), "T0602 [:durative-action] durative actions"),
        ("(:derived (p) ())".into(), "T0102 [p]"),
        ("(:predicates (p)) (:derived (p ?x) ())".into(), "T0202 [p] `p` takes 0 arguments"),
        ("(:predicates (p)) (:action a :effect (p)) (:derived (p) ())".into(), "T0104 [(p)] `p` is derived"),
        (
            "(:predicates (p) (q)) (:derived (p) (q)) (:derived (q) (not (p)))".into(),
            "T0104 [(not (p))] `q` is derived from its own negation",
        ),
        ("(:functions (f) - object)".into(), "T0602 [object] object fluents"),
        ("(:types a -)".into(), "T0601 [-] expected a type"),
        ("))".into(), "T0601 [)] this `)` closes nothing"),
        ("(".repeat(1_000_000), "T0008 [(] brackets nest"),
    ];
    let in_problem = [
        ("(:objects o - tpye) (:goal ())", "T0102 [tpye]"),
        ("(:objects o) (:init (p o) (not (p o))) (:goal ())", "T0104 [(not (p o))]"),
        ("(:objects o) (:init (at 5 (p o))) (:goal ())", "T0602 [at] timed initial literals"),
        ("(:objects o) (:init (intends o (p o))) (:goal ())", "T0602 [intends] characters' intentions"),
        ("(:goal (p ?x))", "T0102 [?x]"),
        ("(:goal ()) (:goal ())", "T0004 [:goal]"),
        ("(:goal ()) (:metric maximize (total-cost))", "T0602 [:metric] metrics"),
        ("(:domain e) (:goal (q))", "T0102 [e] this problem is for another domain"),
        ("", "T0007 [p] this problem has no goal"),
    ];
    let in_domain = in_domain.map(|(domain, expected)| (whole(&domain, goal), expected));
    let in_problem = in_problem.map(|(problem, expected)| (whole(&action(""), problem), expected));
    for ((domain, problem), expected) in in_domain.into_iter().chain(in_problem) {
        let found = mistakes(&domain, &problem);
        assert!(found.starts_with(expected), "expected {expected}, found {found}");
    }
}

#[test]
fn an_unclosed_section_is_marked_rather_than_the_whole_file() {
    let found = Domain::read("(define (domain d) (:predicates (p) (:action a))").unwrap_err();
    assert_eq!(found[0].within, Some(19..20));
}

#[test]
fn a_file_with_any_stretch_cut_out_is_refused_or_planned_without_a_panic() {
    let domain = include_str!("../../../../examples/planning/domain.pddl");
    let problem = include_str!("../../../../examples/planning/problem.pddl");
    let cuts = |text: &'static str| {
        (0..text.len() - 24).flat_map(move |at| {
            [1, 2, 7, 24].map(|length| format!("{}{}", &text[..at], &text[at + length..]))
        })
    };
    let pairs =
        cuts(domain).map(|cut| (cut, problem.into())).chain(cuts(problem).map(|cut| (domain.into(), cut)));
    for (domain, problem) in
        pairs.filter(|(domain, problem): &(String, String)| mistakes(domain, problem).is_empty())
    {
        plan(&domain, &problem, 20);
    }
}

fn operators(domain: &str, problem: &str, bytes: usize) -> Result<usize, TooLarge> {
    let (domain, problem) = whole(domain, problem);
    let domain = Domain::read(&domain).unwrap();
    let problem = Problem::read(&problem, &domain).unwrap();
    ground(&domain, &problem, bytes).map(|grounded| grounded.task.operators.len())
}

#[test]
fn grounding_joins_facts_and_makes_each_reachable_operator_once() {
    // The product of the parameters is 200 to the 8th.
    let (slots, links) = (each(8, |n| format!("?v{n}")), each(7, |n| format!("(next ?v{n} ?v{})", n + 1)));
    let domain = format!(
        "(:predicates (at ?a) (next ?a ?b))
         (:action leap :parameters ({slots}) :precondition (and {links} (at ?v0)) :effect (at ?v7))
         (:action pair :parameters (?a ?b) :precondition (and (at ?a) (at ?b)))"
    );
    let (objects, chain) = (each(200, |n| format!("o{n}")), each(199, |n| format!("(next o{n} o{})", n + 1)));
    let problem = format!("(:objects {objects}) (:init (at o0) {chain}) (:goal ())");
    assert_eq!(operators(&domain, &problem, 1 << 20), Ok(28 + 29 * 29));
}

#[test]
fn grounding_stops_at_its_limit_whether_or_not_it_keeps_what_it_tries() {
    let problem = format!("(:objects {}) (:goal ())", each(100, |n| format!("o{n}")));
    let domain = |body| format!("(:action big :parameters (?a ?b ?c ?d ?e ?f) {body})");
    assert!(matches!(operators(&domain(""), &problem, 1 << 20), Err(TooLarge::Operators { .. })));
    let never = domain(":precondition (not (= ?f ?f))");
    assert_eq!(operators(&never, &problem, 1 << 20), Err(TooLarge::Tries { at: Part::Action("big".into()) }));
    assert_eq!(operators(&never, &problem, 1000), Err(TooLarge::Facts));
}

#[test]
fn quantifiers_and_conditional_effects_have_the_same_limits() {
    let failure = |domain: &str, goal: &str| {
        let domain =
            format!("(:predicates (p ?x) (q) (d)) (:action set :parameters (?x) :effect (p ?x)) {domain}");
        let problem = format!("(:objects {}) (:goal {goal})", each(100, |n| format!("o{n}")));
        operators(&domain, &problem, 1 << 20).unwrap_err().to_string()
    };
    let (wide, never) = ("(?a ?b) (or (p ?a) (p ?b))", "(?a ?b ?c ?d ?e ?f) (not (= ?f ?f))");
    let memory = |part| format!("grounding ran out of memory at {part}, after 101 ground actions");
    let tries = |part| format!("grounding {part} tried more combinations than the memory limit allows");
    for (body, expected) in [
        (format!(":precondition (forall {wide})"), memory("the action `big`")),
        (":effect (forall (?a ?b) (when (and (p ?a) (p ?b)) (q)))".into(), memory("the action `big`")),
        (format!(":precondition (not (exists {never}))"), tries("the action `big`")),
        (":effect (forall (?a ?b ?c ?d ?e ?f) (not (q)))".into(), memory("the action `big`")),
    ] {
        assert_eq!(failure(&format!("(:action big {body})"), "()"), expected, "{body}");
    }
    assert_eq!(failure("(:action a)", &format!("(forall {wide})")), memory("the goal"));
    assert_eq!(
        failure(&format!("(:derived (d) (exists {never}))"), "()"),
        tries("the derived predicate `d`")
    );
}

#[test]
fn disjunctions_are_not_multiplied_out() {
    // The goal can be met in 2 to the 60th ways.
    let domain = "(:predicates (red ?x) (blue ?x) (shy ?x))
        (:action redden :parameters (?x) :precondition (not (shy ?x)) :effect (red ?x))
        (:action dye :parameters (?x) :precondition (shy ?x) :effect (blue ?x))
        (:action mix :parameters (?x) :precondition (or (red ?x) (blue ?x)) :effect (and (red ?x) (blue ?x)))";
    let objects = each(60, |n| format!("o{n}"));
    let problem =
        format!("(:objects {objects}) (:init (shy o7)) (:goal (forall (?x) (or (red ?x) (blue ?x))))");
    let (domain, problem) = whole(domain, &problem);
    let steps = plan(&domain, &problem, 0).unwrap();
    assert!(steps.len() == 60 && steps.contains(&"(dye o7)".into()), "{steps:?}");
}

#[test]
fn fixed_facts_narrow_disjunctions_and_quantifiers() {
    // The product of the variables is 200 to the 4th.
    let domain = "(:predicates (at ?a) (next ?a ?b) (lit ?a))
        (:action step :parameters (?a ?b) :precondition (and (at ?a) (or (next ?a ?b) (next ?b ?a)))
         :effect (and (at ?b) (forall (?c ?d) (when (and (next ?b ?c) (next ?c ?d)) (lit ?d)))))";
    let (objects, chain) = (each(200, |n| format!("o{n}")), each(199, |n| format!("(next o{n} o{})", n + 1)));
    let problem = format!("(:objects {objects}) (:init (at o0) {chain}) (:goal ())");
    assert_eq!(operators(domain, &problem, 1 << 20), Ok(2 * 199));
}

#[test]
fn a_tall_pile_is_restacked_by_the_rules() {
    const CRATES: usize = 22;
    let domain = "(:constants floor) (:predicates (on ?a ?b) (bare ?a))
        (:action pile :parameters (?a ?from ?to)
         :precondition (and (on ?a ?from) (bare ?a) (bare ?to) (not (= ?a ?to)) (not (= ?to floor)))
         :effect (and (not (on ?a ?from)) (on ?a ?to) (bare ?from) (not (bare ?to))))
        (:action lower :parameters (?a ?from ?to) :precondition (and (on ?a ?from) (bare ?a) (= ?to floor))
         :effect (and (not (on ?a ?from)) (on ?a ?to) (bare ?from)))";
    let pile = |stride: usize| -> BTreeSet<(String, String)> {
        let name = |height: usize| format!("c{}", height * stride % CRATES);
        (0..CRATES).map(|height| (name(height), height.checked_sub(1).map_or("floor".into(), name))).collect()
    };
    let facts = |pile: BTreeSet<_>| pile.iter().map(|(a, b)| format!("(on {a} {b})")).collect::<String>();
    let (objects, start, goal) = (each(CRATES, |n| format!("c{n}")), facts(pile(1)), facts(pile(7)));
    let (domain, problem) =
        whole(domain, &format!("(:objects {objects}) (:init {start} (bare c21)) (:goal (and {goal}))"));

    let mut on = pile(1);
    for step in plan(&domain, &problem, 0).unwrap() {
        let [_, a, from, to] = step.trim_matches(['(', ')']).split(' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        assert!(
            a != to && on.iter().all(|(_, below)| below != a && (below != to || to == "floor")),
            "{step}"
        );
        assert!(on.remove(&(a.into(), from.into())) && on.insert((a.into(), to.into())), "{step}");
    }
    assert_eq!(on, pile(7));
}
