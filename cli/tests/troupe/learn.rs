//! `troupe learn`: what it prints, and how it fails.

use crate::harness::{Folder, assert_has};

const MAIL: &str = include_str!("../../../examples/learning/mail.pl");
const MAIL_RULE: &str = "mail_to_prof_a(X) :- inside(X, office_1), inside(X, Y), type(X, mail), \
                         type(Y, container), color(Y, red).\n";

fn with(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("t.pl", text);
    folder
}

#[track_caller]
fn refused(text: &str, goal: &str, status: i32, parts: &[&str]) {
    let said = with(text).refusal(status, &["learn", "t.pl", goal]);
    parts.iter().for_each(|part| assert_has(&said, part));
}

#[test]
fn it_prints_only_the_clause_however_the_file_was_saved() {
    for text in [MAIL.into(), format!("\u{feff}{}", MAIL.replace('\n', "\r\n")), MAIL.replace('\n', "\r")] {
        let folder = with(&text);
        let mut learn = folder.spawn(&["learn", "t.pl", "mail_to_prof_a(obj1)."]);
        assert_eq!(
            (learn.finish(), learn.stdout(), learn.stderr()),
            (Some(0), MAIL_RULE.into(), String::new())
        );
    }
}

#[test]
fn it_reads_what_it_prints() {
    let facts = "on(a, 'the shelf').";
    let theory = "p(X) :- q(X), not(color(X, red)). q(X) :- on(X, 'the shelf').";
    let rule = "p(X) :- on(X, 'the shelf'), \\+ color(X, red).\n";
    let proof = "% p(a)\n%   q(a)\n%     on(a, 'the shelf')\n%   \\+ color(a, red)\n";
    let printed = with(&format!("{theory} {facts}")).output(&["learn", "t.pl", "p(a)", "--proof"]);
    assert_eq!(printed, format!("{rule}{proof}"));
    assert_eq!(with(&format!("{printed}{facts}")).output(&["learn", "t.pl", "p(a)"]), rule);
}

#[test]
fn a_fact_that_ties_the_rule_to_its_example_gets_a_warning() {
    let folder = with("p(X, Y) :- light(X), on(X, Y). light(a). on(a, b).");
    let mut learn = folder.spawn(&["learn", "t.pl", "p(a, b)"]);
    assert_eq!((learn.finish(), learn.stdout()), (Some(0), "p(a, Y) :- on(a, Y).\n".into()));
    ["warning", "`light(a)`", ":- operational(light/1)."]
        .iter()
        .for_each(|part| assert_has(&learn.stderr(), part));
}

#[test]
fn a_result_that_generalises_nothing_exits_with_1_and_says_why() {
    let parts = ["T0506", "nothing was generalised", "t.pl:2:1", "`light(a)`", ":- operational(light/1)."];
    refused("p(X) :- light(X), on(X, _).\nlight(a). on(a, b).", "p(a)", 1, &parts);
    refused("p(a).", "p(a)", 1, &["nothing was generalised", "the fact `p(a)` ties the rule"]);
}

#[test]
fn a_textbook_file_is_read_with_its_latin_1_comments() {
    let folder = Folder::new();
    let text = b"% Caf\xe9 cups\ncup(X) :- small(X).\nsmall(mug).\noperational(small(_)).\nebg(G) :- G, !.\n";
    std::fs::write(folder.path("t.pl"), text).unwrap();
    assert_eq!(folder.output(&["learn", "t.pl", "cup(mug)"]), "cup(X) :- small(X).\n");
}

#[test]
fn a_failed_proof_exits_with_1_and_says_where() {
    let blue = MAIL.replace("color(obj2, red)", "color(obj2, blue)");
    refused(
        &blue,
        "mail_to_prof_a(obj1)",
        1,
        &["`color(obj2, red)`", "t.pl:11:5", "for `mail_to_prof_a(obj1)`"],
    );
    refused(MAIL, "mail_to_prof(obj1)", 1, &["nothing defines `mail_to_prof/1`", "`mail_to_prof_a/1`?"]);
    refused("", "p", 1, &["nothing defines `p/0`"]);
}

#[test]
fn bad_input_exits_with_2_and_is_located() {
    refused("p(a).\np(b c).\nq :- .", "p(a)", 2, &["T0201", "t.pl:2:5", "t.pl:3:6"]);
    refused("p(X) :-\n  on(X, _), !.\non(a, b).", "p(a)", 2, &["T0602", "t.pl:2:13", "a cut"]);
    refused("p(a).", "p(a", 2, &["GOAL:1:4"]);
    refused("p(a).", "", 2, &["GOAL"]);
    refused("p(X) :-\n  \\+ on(Y, X),\n  in(Y, X).", "p(a)", 2, &["T0203", "t.pl:2:3", "`Y`"]);
    refused("p(X, Z) :-\n  p(X, Y), on(Y, Z).", "p(a, b)", 2, &["T0204", "t.pl:2:3", "budget"]);
    assert_has(&Folder::new().refusal(2, &["learn", "absent.pl", "p"]), "absent.pl");
}
