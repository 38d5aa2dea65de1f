//! Reading standard Prolog, of which a proof may use only a part.

use troupe_logic::{Program, Unexplained};

const CUP: &str = "cup(X) :- small(X), on(X, _).\nsmall(mug). on(mug, desk).\n";
const RULE: &str = "cup(X) :- small(X), on(X, _)";

#[track_caller]
fn rule(source: &str, goal: &str) -> String {
    let program = Program::read(source).unwrap_or_else(|errors| panic!("{source}: {errors:?}"));
    program.explain(&program.goal(goal).unwrap()).unwrap().rule.to_term().to_string()
}

#[test]
fn clauses_may_say_what_is_operational() {
    for said in [
        "operational(small(_)).",
        "operational(small(X)). operational(on(X, Y)).",
        "operational(small/1).",
        "operational(Goal) :- member(Goal, [small(_), light(_)]).\nmember(X, [X|_]).\nmember(X, [_|T]) :- member(X, T).",
        ":- operational(small(_)).",
    ] {
        assert_eq!(rule(&format!("{CUP}{said}"), "cup(mug)"), RULE, "{said}");
    }
    let own = "p(X) :- above(X, _). above(X, Y) :- rests(X, Y). rests(a, b). operational(rests(_, _)).";
    assert_eq!(rule(own, "p(a)"), "p(X) :- rests(X, Y)");
}

#[test]
fn what_the_proof_never_uses_may_be_any_prolog() {
    for unused in [
        "first(X) :- small(X), !.",
        "len([], 0). len([_|T], N) :- len(T, M), N is M + 1.",
        "says(mug, 'don''t'). says(mug, \"say \"\"no\"\"\\x21\\\"). says(mug, `codes`). says(mug, 'caf\u{FFFD}').",
        "sign(X, S) :- ( X > 0 -> S = plus ; X =:= 0 *-> S = none ; S = minus ).",
        "code(0'a). code(0'''). code(0' ). code(0'\\n). code(0'%). code(0xFF). code(2'101). code(1.5e-3).",
        "/* p :- ' */ % caf\u{FFFD} \"\n",
        ":- module(cups, [cup/1, op(700, xfx, ===>)]). a ===> b.",
        ":- op(200, xf, !). :- op(900, fy, [no, never]). rule(no never 3 !).",
        ":- use_module(library(lists)). :- initialization(main). :- dynamic seen/1, s//0. ?- cup(X), write(X), nl.",
        "greeting --> [hello], name, { true }.",
        "ebg((A, B), G) :- !, A =.. [F|_], clause(A, G), \\+ \\+ call(B), F @< z, assert(A :- B), lists:last(_, 2 ** 3).",
        "not(P) :- P, !, fail. not(_).",
        "big(123456789012345678901234567890123456789012345). count(a, 1).",
        "small([_|_]). small(1.5). cup(jug) :- !. cup(X) :- large(X), !.",
    ] {
        assert_eq!(rule(&format!("{unused}\n{CUP}:- operational(small/1)."), "cup(mug)"), RULE, "{unused}");
    }
}

#[test]
fn a_proof_may_use_quotes_character_codes_and_declared_operators() {
    let source = ":- op(700, xfx, likes). :- operational(likes/2).
        X likes 'don''t' :- X = tom. fan(X) :- X likes 'don\\'t', 0'a =:= 0x61, 2'11=:=3, 1>-1.";
    assert_eq!(rule(source, "fan(tom)"), "fan(X) :- likes(X, 'don\\'t'), 97 =:= 97, 3 =:= 3, 1 > -1");
}

#[test]
fn a_feature_that_the_proof_needs_is_named_and_located() {
    for (source, feature, blamed) in [
        ("p(X) :- on(X, _), !.", "a cut", "!"),
        ("p(X) :- (on(X, b) -> true ; false).", "if-then-else", "on(X, b) -> true"),
        ("p(X) :- q([X]). q([_|_]).", "a list with a tail", "[_|_]"),
        ("p(X) :- on(X, [b|_]).", "a list with a tail", "[b|_]"),
        ("p(X) :- size(X, _). size(a, 1.5).", "a number that is not whole", "1.5"),
        ("p(X) :- \\+ write(X).", "the built-in `write/1`", "write(X)"),
        ("p(X) :- X =.. _.", "the built-in `=../2`", "X =.. _"),
        ("p(X) :- \\+ q(X). q(b) :- !.", "a cut", "!"),
        ("p(X) :- s(X, _). s --> [a].", "a rule written with `-->`", "s --> [a]"),
        ("p(X) :- member(X, club). member(a, club).", "built-in `member/2`", "member(a, club)"),
    ] {
        let source = format!("{source} on(a, b).");
        let setback = Program::read(&source).unwrap().explain(&"p(a)".parse().unwrap()).unwrap_err();
        assert!(
            matches!(&*setback.why, Unexplained::Unsupported(named) if named.contains(feature)),
            "{setback}"
        );
        assert_eq!(&source[setback.at.unwrap()], blamed);
    }
}

#[test]
fn damaged_or_deep_text_is_an_error_and_never_a_panic() {
    let whole = "p(X, 0'é, 'a\\x41\\', [a|T], {b}) :- \\+ X, -1.0e3 > - é, \"s\". :- op(1, xf, é). % c";
    for end in (0..whole.len()).filter(|end| whole.is_char_boundary(*end)) {
        drop((Program::read(&whole[..end]), Program::read(&whole[end..])));
    }
    for deep in ["(".repeat(9999), "1+".repeat(9999) + "1.", "- ".repeat(9999) + "a.", "a^".repeat(9999)] {
        assert!(Program::read(&deep).err().unwrap()[0].message.contains("deep"));
    }
}
