//! What `check` finds that would otherwise fail silently.

use troupe_diagnostics::Code;

use crate::harness::try_load;

const BASE: &str = "start = 'hall'\nplace.hall = {}\nthing.box = { in = 'hall' }\ncast.nan = {}\n";

/// The code and line of each doubt about a file beside [`BASE`].
#[track_caller]
fn doubts(more: &str) -> Vec<(Code, usize)> {
    let pack =
        try_load(&[("base.toml", BASE), ("more.toml", more)], &[]).unwrap_or_else(|error| panic!("{error}"));
    let found = pack.doubts.iter().flat_map(|report| report.diagnostics());
    found
        .inspect(|doubt| assert!(doubt.file.ends_with("more.toml") && doubt.mistake.help.is_some()))
        .map(|doubt| (doubt.mistake.code, doubt.line))
        .collect()
}

#[test]
fn a_misspelt_predicate_is_found_where_it_is_stated() {
    assert_eq!(doubts("[thing.gate]\nfacts = 'lokced'"), [(Code::UnknownPredicate, 2)]);
    assert_eq!(doubts("[action.hum]\nevery = 3\nthen = 'opne(box)'"), [(Code::UnknownPredicate, 3)]);
    assert_eq!(doubts("[thing.gate]\nfacts = 'colour(red)'"), []);
}

#[test]
fn a_missing_picture_does_not_stop_the_story() {
    assert_eq!(doubts("[cast.pip]\npicture = 'art/pip.png'"), [(Code::Unreadable, 2)]);
}

#[test]
fn a_place_is_unreachable_without_an_exit_that_can_be_taken() {
    assert_eq!(doubts("[place.attic]\nexits.down = 'hall'"), [(Code::Unreachable, 1)]);
    let locked = "[place.attic]\n[place.hall.exits]\nup = { to = 'attic', door = 'trap' }\n[thing.trap]\nis = 'door'\nfacts = 'locked'\n";
    assert_eq!(doubts(locked), [(Code::Unreachable, 1)]);
    assert_eq!(doubts(&format!("{locked}[thing.key]\nin = 'hall'\nfacts = 'unlocks(trap)'")), []);
    assert_eq!(
        doubts("[place.attic]\n[action.fly]\ntyped = 'fly'\nthen = 'in(Actor, attic)'\ntell = 'Up.'"),
        []
    );
}

#[test]
fn a_condition_needs_something_that_makes_it_true() {
    assert_eq!(
        doubts("[response.hm]\nhears = 'hm'\nsay = 'Hm.'\nwhen = 'open(box)'"),
        [(Code::NeverTrue, 4)]
    );
    let ring = "[action.a]\nwhen = 'egg'\nthen = 'hen'\n[action.b]\nwhen = 'hen'\nthen = 'egg'\n";
    assert_eq!(doubts(ring), [(Code::NeverTrue, 2), (Code::NeverTrue, 5)]);
    assert_eq!(doubts(&format!("facts = 'egg'\n{ring}")), []);
}

#[test]
fn a_puzzle_needs_a_way_to_each_state_and_hints_that_can_be_acted() {
    let puzzle = "[problem.lid]\nsolved = 'open(box)'\nhints = 'open box'\nstate.ajar.when = 'ajar(box)'\n\
                  [action.push.case.lid]\nwhen = 'Thing = nan'\nthen = 'ajar(Thing)'";
    assert_eq!(doubts(puzzle), [(Code::NeverTrue, 2), (Code::NeverAccepted, 3), (Code::NeverTrue, 4)]);
    assert_eq!(
        doubts(&format!(
            "thing.tin = {{ in = 'hall', is = 'openable' }}\n{}",
            puzzle.replace("box", "tin").replace("nan", "tin")
        )),
        []
    );
    assert_eq!(doubts("[cast.tom.behaviour.peer]\ndo = 'look'"), [(Code::NeverAccepted, 2)]);
}

#[test]
fn a_character_must_be_able_to_use_the_annotations_of_its_role() {
    let sell = "[cast.tom]\nrole = 'grocer'\nvoice.patter = 'Ripe!'\n[thread.sell]\nrole = 'grocer'\ndo = { call = 'patter' }\n";
    assert_eq!(doubts(sell), []);
    assert_eq!(doubts(&format!("{sell}[cast.una]\nrole = 'grocer'")), [(Code::Unusable, 6)]);
    assert_eq!(doubts(&format!("{sell}[cast.una]\nrole = 'grocr'")), [(Code::UnknownName, 8)]);
}

#[test]
fn a_remembered_act_has_as_many_arguments_as_its_action() {
    let past = |act: &str| doubts(&format!("[cast.bo.past.episode]\nonce.that = 'not(did(nan, {act}))'"));
    for wrong in ["give(box)", "take", "take(box, hall, me)"] {
        assert_eq!(past(wrong), [(Code::UnknownAct, 2)], "{wrong}");
    }
    for right in ["give(box, me)", "take(box)", "take(box, hall)", "say(me, rude)", "juggle(box)"] {
        assert_eq!(past(right), [], "{right}");
    }
}
