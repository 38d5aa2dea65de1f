//! `troupe plan`: what it prints, and how it fails.

use crate::harness::{Folder, assert_has};

const DOMAIN: &str = include_str!("../../../examples/planning/domain.pddl");
const PROBLEM: &str = include_str!("../../../examples/planning/problem.pddl");
const PLAN: [&str; 3] = ["plan", "d.pddl", "p.pddl"];

fn with(domain: &str, problem: &str) -> Folder {
    let folder = Folder::new();
    folder.write("d.pddl", domain);
    folder.write("p.pddl", problem);
    folder
}

#[track_caller]
fn refused(folder: Folder, flags: &[&str], status: i32, parts: &[&str]) {
    let said = folder.refusal(status, &[&PLAN, flags].concat());
    parts.iter().for_each(|part| assert_has(&said, part));
}

#[test]
fn it_prints_the_manuals_plan_however_the_files_were_saved() {
    let printed = with(DOMAIN, PROBLEM).output(&PLAN);
    assert_has(
        &printed,
        "(walk kit store wings)\n(walk kit wings stage)\n(set-down kit throne)\n; steps: 8, cost: 24\n",
    );
    assert_has(include_str!("../../../docs/author/pddl.md"), &format!("problem.pddl\n{printed}```"));
    let saved = |text: &str| format!("\u{feff}{}", text.to_uppercase().replace('\n', "\r\n"));
    assert_eq!(with(&saved(DOMAIN), &saved(PROBLEM)).output(&PLAN), printed);
}

#[test]
fn latin_1_is_read_in_a_comment_and_refused_in_a_name() {
    let folder = with(DOMAIN, PROBLEM);
    std::fs::write(folder.path("d.pddl"), [b"; by Ren\xe9\n", DOMAIN.as_bytes()].concat()).unwrap();
    assert_has(&folder.output(&PLAN), "; steps: 8, cost: 24\n");
    std::fs::write(folder.path("p.pddl"), b"(define (problem caf\xe9))").unwrap();
    refused(folder, &[], 2, &["this word is not UTF-8 text", "p.pddl:1:18"]);
}

#[test]
fn without_polish_or_a_metric_the_plan_is_short_rather_than_cheap() {
    assert_has(
        &with(DOMAIN, PROBLEM).output(&[&PLAN[..], &["--polish", "0"]].concat()),
        "; steps: 7, cost: 44\n",
    );
    let unmetered = PROBLEM.replace("(:metric minimize (total-cost))", "");
    assert_has(&with(DOMAIN, &unmetered).output(&PLAN), "; steps: 7, cost: 7\n");
}

#[test]
fn no_plan_is_status_1() {
    refused(with(DOMAIN, &PROBLEM.replace("(fits brass-key store)", "")), &[], 1, &["there is no plan"]);
}

#[test]
fn bad_input_is_status_2_with_its_place() {
    let uncertain = DOMAIN.replace("(set ?prop) (inc", "(oneof (busy ?hand) (set ?prop)) (inc");
    refused(
        with(&uncertain, PROBLEM),
        &[],
        2,
        &["T0602", "nondeterministic effects (`oneof`)", "d.pddl:34:66"],
    );
    let misspelt = PROBLEM.replace("(set throne)", "(set thrown)");
    refused(with(DOMAIN, &misspelt), &[], 2, &["p.pddl:12:15", "did you mean \"throne\"?"]);
    refused(with(PROBLEM, DOMAIN), &[], 2, &["this is a problem, where a domain was expected"]);
    refused(with(DOMAIN, ""), &[], 2, &["there is no problem here", "p.pddl"]);
    refused(Folder::new(), &[], 2, &["d.pddl"]);
}

/// One pigeon more than there are holes.
fn pigeons(holes: usize) -> Folder {
    let each = |count, form: &str| (0..count).map(|n| form.replace('#', &n.to_string())).collect::<String>();
    let domain = "(define (domain loft) (:predicates (home ?p) (full ?h)) (:action roost
        :parameters (?p - pigeon ?h - hole) :precondition (not (full ?h)) :effect (and (home ?p) (full ?h))))";
    let (objects, goal) =
        (each(holes + 1, "p# - pigeon ") + &each(holes, "h# - hole "), each(holes + 1, "(home p#)"));
    with(domain, &format!("(define (problem dusk) (:objects {objects}) (:goal (and {goal})))"))
}

#[test]
fn each_limit_says_which_flag_raises_it() {
    refused(
        pigeons(200),
        &["--memory", "1"],
        1,
        &["grounding ran out of memory at the action `roost`", "--memory"],
    );
    refused(pigeons(20), &["--memory", "1"], 1, &["the search ran out of memory", "1 MiB", "--memory"]);
    refused(pigeons(20), &["--nodes", "50"], 1, &["gave up after 50 states", "--nodes"]);
}
