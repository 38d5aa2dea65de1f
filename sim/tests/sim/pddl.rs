//! Packs that take their actions from a PDDL domain.

use troupe_authoring::{LoadError, LoadedPack, Request, load};

use crate::harness::{Play, folder, real_time, try_load};
use crate::means::Story;

const DOMAIN: &str = "(define (domain yard)
(:types crate cart - load  place - site)
(:constants dock - site  trolley - cart)
(:predicates (at ?l - load ?s - site) (on ?a ?b - load) (tied-up ?l) (calm) (proud ?p))
(:action pile-up :parameters (?top - crate ?base - (either crate cart))
  :precondition (and (not (= ?top ?base)) (not (tied-up ?top))) :effect (on ?top ?base))
(:action move :parameters (?load - load ?from ?to - site)
  :precondition (at ?load ?from) :effect (and (at ?load ?to) (not (at ?load ?from))))
(:action pick-up :parameters (?actor - person ?crate - crate)
  :precondition (yard-ok) :effect (proud ?actor)))";

const WORLD: &str = r#"
pddl = "domain.pddl"
[place.dock]
[thing]
tea = { name = "tea chest", is = "crate", in = "dock", facts = "yard_at(dock)" }
rum = { name = "rum keg", is = "crate", in = "dock", facts = "tied_up" }
shed = { is = "site", in = "dock" }
trolley.in = "dock"
apple.in = "dock"
"#;

fn domain() -> String {
    DOMAIN.replace("(yard-ok)", "()")
}

fn loaded(world: &str, domain: &str) -> Result<LoadedPack, LoadError> {
    try_load(&[("world.toml", world), ("domain.pddl", domain)], &[])
}

#[track_caller]
fn play(more: &str) -> Play {
    let pack = loaded(&format!("{WORLD}{more}"), &domain()).unwrap_or_else(|error| panic!("{error}"));
    assert!(
        pack.files.iter().any(|file| file.ends_with("domain.pddl")),
        "an edit to it must reload the pack"
    );
    Play::with(&pack, real_time(0), &["ada"])
}

#[track_caller]
fn refused(world: &str, domain: &str, parts: &[&str]) {
    let said = loaded(world, domain).err().expect("it should be refused").to_string();
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} are not all in:\n{said}");
}

#[test]
fn a_player_types_a_domains_action_and_its_types_and_needs_hold() {
    let mut play = play("");
    play.check(
        "> pile up rum keg trolley
        You can't do that right now.
        > pile up apple trolley
        You can't do that right now.
        > pile up tea chest tea chest
        You can't do that right now.
        > pile-up tea chest trolley
        You pile up the tea chest and the trolley.",
    );
    assert!(play.holds("yard_on(tea, trolley)"));
}

#[test]
fn the_pack_words_an_action_and_may_leave_out_what_the_facts_settle() {
    let mut play = play(
        r#"[action.yard_move]
        typed = "haul {Load} to {To}"
        tell = "{actor} {haul} {Load} to {To}.""#,
    );
    play.check("> haul tea chest to shed\nYou haul the tea chest to the shed.");
    assert!(play.holds("yard_at(tea, shed)") && !play.holds("yard_at(tea, dock)"));
}

#[test]
fn a_fact_that_is_added_and_deleted_stays_and_a_real_place_is_of_the_domains_type() {
    let mut play = play("");
    play.reply("move tea chest dock dock");
    assert_eq!(play.story().last().unwrap().act, "yard_move");
    assert!(play.holds("yard_at(tea, dock)"));
}

#[test]
fn the_library_still_works_beside_a_wording_like_its_own() {
    let mut play = play("");
    play.check("> pick up apple\nYou take an apple.\n> pick up rum keg\nYou pick up the rum keg.");
    assert!(play.holds("in(apple, ada)") && play.holds("proud(ada)"));
}

#[test]
fn mistakes_are_placed_in_the_domain() {
    refused(WORLD, DOMAIN, &["T0102", "\"yard-ok\"", "domain.pddl:10:18"]);
    refused(
        WORLD,
        &DOMAIN.replace("(yard-ok)", "(oneof (calm))"),
        &["T0602", "`oneof`", "domain.pddl:10:18"],
    );
    refused(WORLD, &domain().replace("(calm)", "(tied_up)"), &["T0004", "domain.pddl:4:71"]);
    refused(WORLD, &domain().replace("(calm)", "(calm!)"), &["T0101", "domain.pddl:4:71"]);
    refused(WORLD, &domain().replace("place - site", "load - cart"), &["T0103", "domain.pddl:2:"]);
}

#[test]
fn a_fact_under_the_name_that_was_changed_is_a_mistake() {
    refused(&WORLD.replace("yard_at", "at"), &domain(), &["world.toml:5:", "yard_at"]);
}

#[test]
fn the_domain_is_a_file_within_the_packs_folder() {
    refused(&WORLD.replace("domain.pddl", "lost.pddl"), "", &["T0001", "world.toml:2:8"]);
    refused(&WORLD.replace("\"domain.pddl\"", "true"), "", &["T0006", "world.toml:2:8"]);
    let outer = folder(&[("domain.pddl", domain())]);
    let inner = outer.path().join("pack");
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(inner.join("world.toml"), WORLD.replace("domain.pddl", "../domain.pddl")).unwrap();
    let said = load(&Request::of(inner)).err().unwrap().to_string();
    assert!(said.contains("it is not a file within the pack's folder"), "{said}");
}

#[test]
fn the_example_pack_can_be_solved() {
    let pack = load(&Request::of(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/planning"))).unwrap();
    assert!(pack.doubts.is_none());
    let mut play = Play::with(&pack, real_time(0), &["ada"]);
    let fetch =
        "walk kit stage wings,lift kit brass key wings,unlock kit brass key wings store,walk kit wings store";
    for line in
        fetch.split(',').chain(["lift kit throne store", "walk kit store wings", "walk kit wings stage"])
    {
        play.reply(line);
    }
    assert_eq!(play.reply("place throne").trim(), "Kit puts the throne on its mark.");
}

fn proves(play: &Play, pack: &LoadedPack, condition: &str) -> bool {
    !play.sim.prove(&pack.compiled.definitions.theory, &condition.parse().unwrap()).unwrap().is_empty()
}

/// Power flows along wires in both directions, so its derivation goes round in circles.
const GRID: &str = "(define (domain grid)
(:types node)
(:predicates (wire ?a ?b - node) (source ?n - node) (closed ?n - node) (live ?n - node) (fragile ?n - node)
  (blown ?n - node) (tested))
(:derived (live ?n - node)
  (and (closed ?n) (or (source ?n) (exists (?m - node) (and (live ?m) (or (wire ?m ?n) (wire ?n ?m)))))))
(:action flip :parameters (?n - node)
  :effect (and (when (closed ?n) (not (closed ?n))) (when (not (closed ?n)) (closed ?n))))
(:action surge :parameters ()
  :precondition (and (exists (?n - node) (live ?n)) (forall (?n - node) (imply (source ?n) (closed ?n))))
  :effect (and (tested) (forall (?n - node) (when (and (live ?n) (fragile ?n)) (and (blown ?n) (not (closed ?n))))))))";

const SUBSTATION: &str = r#"
pddl = "domain.pddl"
[place.hall]
[thing]
dynamo = { is = "node", in = "hall", facts = "source, wire(relay)" }
relay = { is = "node", in = "hall", facts = "closed, wire(bulb), wire(fuse)" }
bulb = { is = "node", in = "hall", facts = "closed, fragile, wire(fuse)" }
fuse = { is = "node", in = "hall", facts = "closed, fragile" }
"#;

#[test]
fn quantifiers_conditional_effects_and_derived_predicates_hold_for_a_player() {
    let pack = loaded(SUBSTATION, GRID).unwrap_or_else(|error| panic!("{error}"));
    assert!(pack.doubts.is_none());
    let mut play = Play::with(&pack, real_time(0), &["ada"]);
    assert!(proves(&play, &pack, "not live(_)"));
    play.check("> surge\nYou can't do that right now.\n> flip dynamo\nYou flip the dynamo.");
    assert!(proves(&play, &pack, "count(live(_), 4)"));
    play.reply("flip fuse");
    assert!(proves(&play, &pack, "not closed(fuse), not live(fuse), live(bulb)"));
    play.check("> surge\nYou surge.");
    assert!(proves(&play, &pack, "tested, blown(bulb), not live(bulb), count(blown(_), 1), live(relay)"));
}

#[test]
fn forall_in_a_packs_own_effect_only_adds_and_removes_facts_that_have_values() {
    let with =
        |then: &str| format!("{SUBSTATION}[action.reset]\ntyped = 'reset'\ntell = 'Click.'\nthen = '{then}'");
    refused(&with("forall(blown(N), destroy(N))"), GRID, &["`forall` can only add and remove facts"]);
    refused(&with("forall(blown(N), closed(M))"), GRID, &["`M`"]);
    refused(&with("forall(blwon(N), closed(N))"), GRID, &["blwon", "blown"]);
    let pack = loaded(&with("forall(fragile(N), (not closed(N), spare(N)))"), GRID).unwrap();
    let mut play = Play::with(&pack, real_time(0), &["ada"]);
    play.reply("reset");
    assert!(proves(&play, &pack, "count(closed(_), 1), spare(bulb), spare(fuse)"));
}

#[test]
fn a_character_plans_with_them() {
    let una = "[cast.una.goal.test]\ncalled = 'test the bulb'\nwant = 'blown(bulb), not blown(fuse)'\nimportance = 80";
    let pack = loaded(&format!("{SUBSTATION}{una}"), GRID).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(Story::of(&pack, 60, "").steps(), "flip flip surge");
}

#[test]
fn a_comment_in_the_domain_may_be_in_latin_1() {
    let domain = [b"; by Ren\xe9\n", GRID.as_bytes()].concat();
    let pack = folder(&[("world.toml", SUBSTATION.as_bytes()), ("domain.pddl", &domain[..])]);
    assert!(load(&Request::of(pack.path())).is_ok());
}
