//! One character who plans, with the standard library's own actions.

use troupe_authoring::{LoadError, LoadedPack};
use troupe_diagnostics::Code;
use troupe_logic::Term;
use troupe_model::payload;
use troupe_planner::Plan;

use crate::harness::{Play, check_replayable, deeds, played, real_time, try_load};

const HOUSE: &str = r#"
    start = "hall"
    place.hall.exits = { north = { to = "store", door = "door" }, east = "yard" }
    place.store.exits.south = { to = "hall", door = "door" }
    place.yard.exits.west = "hall"
    thing.door = { is = "door", facts = "locked" }
    thing.box = { is = ["container", "openable", "fixture"], in = "yard" }
    thing.key = { in = "box", facts = "unlocks(door)" }
    thing.lamp.in = "store"
    thing.junk.in = "hall"
    stock.voice.idle = []
    cast.ann.goal.light = { want = "holds(Me, lamp)", importance = 80 }
    cast.ann.knows.places = ["store", "yard"]
"#;

const DOINGS: [&str; 6] = ["go", "open", "take", "unlock", "drop", "put"];

#[track_caller]
fn house(more: &str, set: &[&str]) -> LoadedPack {
    try_load(&[("house.toml", format!("{HOUSE}\n{more}"))], set).unwrap_or_else(|error| panic!("{error}"))
}

fn acts(story: &[std::sync::Arc<troupe_model::Event>], who: &str) -> String {
    let done = deeds(story, who, &DOINGS);
    done.iter()
        .map(|deed| deed.split([',', ')']).next().unwrap().replace('(', " "))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn it_plans_with_doors_keys_and_containers_and_touches_nothing_else() {
    let (_, story) = played(&house("", &[]), 1, 60, "");
    assert_eq!(
        acts(&story, "ann"),
        "go east, open box, take key, go west, unlock door, open door, go north, take lamp"
    );
    assert!(
        story.iter().filter(|event| DOINGS.contains(&event.act.as_str())).all(|event| event.source == "plan")
    );
    let mood = |act: &str, name: &str| story.iter().rfind(|event| event.act == act).unwrap().mood[name];
    assert!(
        mood("go", "hope") > mood("think", "hope") - 30
            && mood("think", "hope") > 20
            && mood("express", "happy") > 60
    );
}

#[test]
fn a_plan_that_the_world_breaks_is_repaired() {
    let slam = "action.slam = { when = 'open(box)', after = 1, needs = 'not slammed', then = 'not open(box), slammed', tell = 'Slam.' }";
    let (sim, story) = played(&house(slam, &[]), 1, 80, "");
    assert!(
        acts(&story, "ann").starts_with("go east, open box, open box, take key"),
        "{}",
        acts(&story, "ann")
    );
    assert!(sim.world().state().facts.contains(&"in(lamp, ann)".parse().unwrap()));
    assert!(
        story.iter().all(|event| event.mood.get("anger").is_none_or(|anger| *anger == 0)),
        "nobody is to blame"
    );
}

#[test]
fn an_act_that_is_refused_for_a_reason_that_it_cannot_see_is_left_out() {
    let more = "action.pick = { typed = 'pick {Lock:door}', needs = 'not jammed(box)', then = 'not locked(Lock)', tell = '{actor} {pick} it.' }\n\
        action.jam = { in = 'yard', when = 'tick > 3', then = 'jammed(box)', tell = 'Clunk.' }";
    let (sim, story) = played(&house(more, &[]), 1, 90, "");
    assert!(deeds(&story, "ann", &["pick"]).is_empty() && acts(&story, "ann").contains("unlock door"));
    assert!(sim.world().state().facts.contains(&"in(lamp, ann)".parse().unwrap()));
}

#[test]
fn a_goal_with_no_plan_leaves_a_partial_plan_that_names_what_is_missing() {
    let read = "action.peruse = { typed = 'peruse {Book:book}', needs = 'lit', then = 'wise(Actor)', tell = '{actor} {read}.' }\nclass.book = {}\n\
        action.kindle = { typed = 'kindle', needs = 'fuel(Wood), holds(Actor, Wood)', then = 'lit', tell = 'Whoosh.' }\npredicate.fuel = 1";
    let cases = [
        ("", "ann.knows.places=yard", "in(lamp, ann)", "", "I can't get at the lamp"),
        (read, "ann.goal.light.want=wise(Me)", "type(_, book)", "peruse", "I don't know of any book"),
        (
            &format!("{read}\nthing.tome = {{ is = 'book', in = 'hall' }}"),
            "ann.goal.light.want=wise(Me)",
            "fuel(_)",
            "kindle peruse",
            "anything that is fuel",
        ),
    ];
    for (more, set, missing, sketch, words) in cases {
        let (_, story) =
            played(&house(more, &[set, "ann.independence=true"]), 1, 40, "30 ada ask ann about plans");
        let answer = story.iter().find(|event| event.act == "inform").unwrap();
        let plan = Plan::from_terms(&payload::unpack(&answer.args).unwrap()).unwrap();
        let acts: Vec<&str> = plan.steps.iter().map(|step| step.act.parts().0).collect();
        assert_eq!(
            (plan.is_complete, plan.missing, acts.join(" ").as_str()),
            (false, vec![missing.parse::<Term>().unwrap()], sketch)
        );
        assert!(answer.text.contains(words) && answer.mood["fear"] > 15, "{answer:?}");
    }
}

#[test]
fn a_stuck_plan_goes_on_when_the_world_changes() {
    let gift = "action.gift = { in = 'hall', when = 'tick > 50', then = 'in(lamp, hall)', tell = 'A lamp rolls in.' }";
    let (_, story) = played(&house(gift, &["ann.knows.places=[]"]), 1, 80, "");
    assert_eq!(acts(&story, "ann"), "take lamp");
}

#[test]
fn goals_are_taken_by_importance_and_come_round_again() {
    let more = "cast.ann.goal.tidy = { want = 'holds(Me, junk)', importance = 90, again = 40 }\n\
        action.slip = { when = 'in(junk, ann)', after = 60, then = 'in(junk, hall)', tell = 'It slips.' }";
    let (_, story) = played(&house(more, &[]), 1, 130, "");
    let taken: Vec<String> = deeds(&story, "ann", &["take"]);
    assert_eq!(taken, ["take(junk, hall)", "take(key, box)", "take(lamp, store)", "take(junk, hall)"]);
    let (_, story) = played(
        &house(more, &[]),
        1,
        50,
        "1 director ann set goal.light.importance 0\n1 director ann set goal.tidy.importance 0",
    );
    assert_eq!(acts(&story, "ann"), "");
}

#[test]
fn no_query_gives_private_knowledge_away() {
    let more = "action.charm = { typed = 'charm {Lock:door}', secret = true, then = 'not locked(Lock)', tell = '{actor} {whisper}.' }\n\
        cast.ann.knows.fragment.spell = { acts = 'charm', facts = 'colour(lamp, mauve)' }\nthing.junk.facts = 'colour(mauve)'\n\
        cast.bob = { etiquette = false, knows.places = 'store', goal.light.want = 'in(Me, store)', independence = true }";
    let world = house(more, &["ann.etiquette=false"]);
    let (sim, story) = played(&world, 1, 60, "");
    assert_eq!([deeds(&story, "ann", &["charm"]).len(), deeds(&story, "bob", &["charm"]).len()], [1, 0]);
    for question in [
        "actions(hall)",
        "actions(store)",
        "about(ann)",
        "about(lamp)",
        "annotations(hall)",
        "affordances(ann)",
    ] {
        let answer = format!("{:?}", sim.world().answer(&question.parse().unwrap()).unwrap().finish());
        assert!(
            !answer.contains("mauve") && !answer.contains("spell") && !answer.contains("action(charm"),
            "{question}: {answer}"
        );
    }
}

/// Far more arrangements than a character's search may visit, none of which is the goal.
fn tangle() -> String {
    let switches: String =
        (0..24).map(|n| format!("thing.s{n} = {{ is = 'switch', in = 'hall' }}\n")).collect();
    switches
        + "class.switch.is = 'fixture'\n\
           action.flip = { typed = 'flip {A:switch} with {B:switch}', needs = 'A \\= B, not up(A), not up(B)', then = 'up(A), up(B)', tell = 'Click.' }\n\
           cast.bob.in = 'yard'\ncast.bob.goal.walk.want = 'in(Me, hall)'\nthing.odd = { is = 'switch', in = 'hall' }\n"
}

#[test]
fn isolated_a_hard_problem_takes_many_ticks_and_holds_nobody_up() {
    let all: Vec<String> = (0..24).map(|n| format!("up(s{n})")).chain(["up(odd)".into()]).collect();
    let world =
        house(&tangle(), &[&format!("ann.goal.light.want={}", all.join(", ")), "ann.independence=true"]);
    let (_, story) = played(&world, 1, 70, "62 ada ask ann about plans");
    let at = |who: &str, act: &str| {
        story.iter().find(|event| event.actor.as_deref() == Some(who) && event.act == act).unwrap()
    };
    assert!(at("bob", "go").tick.0 < 15 && at("ann", "express").tick.0 > 20);
    assert!(at("ann", "inform").text.contains("more than I can work out"));
}

#[test]
fn replayable_and_durable_in_the_middle_of_a_search_and_of_a_plan() {
    let world = house("", &[]);
    for seed in 0..3 {
        assert!(check_replayable(&world, seed, 35, "").1.iter().any(|line| line.contains("takes a lamp")));
    }
    let mut play = Play::with(&world, real_time(1), &[]);
    for _ in 0..12 {
        play.wait(7);
        play.sim.restart(troupe_sim::Party::Host(0)).unwrap();
    }
    assert_eq!(
        acts(&play.story(), "ann"),
        "go east, open box, take key, go west, unlock door, open door, go north, take lamp"
    );
}

#[test]
fn check_names_the_actions_that_cannot_be_planned_with() {
    let more = "class.cake = {}\naction.bake = { typed = 'bake', then = 'new(C, cake), in(C, hall)', tell = 'Mm.' }\n\
        action.ring = { typed = 'ring', then = 'rung(Actor, tick)', tell = 'Dong.' }\n\
        action.write = { typed = 'write {Note:text}', then = 'wrote(Actor)', tell = 'Scribble.' }\n\
        action.dial = { typed = 'dial {Code:number}', then = 'dialled(Actor)', tell = 'Whirr.' }\n\
        action.wish = { typed = 'wish', by = 'players', then = 'wished(Actor)', tell = 'Ping.' }";
    let named: Vec<String> =
        house(more, &[]).unplannable().into_iter().map(|(act, why)| format!("{act}: {why}")).collect();
    assert_eq!(
        named,
        [
            "write: it takes words or a number",
            "dial: it takes words or a number",
            "wish: it is only for players"
        ]
    );
}

#[test]
fn a_mistake_in_a_goal_or_a_social_rule_is_located() {
    let cases = [
        (Code::Missing, "cast.ann.goal.more.importance = 3"),
        (Code::UnknownPredicate, "cast.ann.goal.more.want = 'hols(Me, key)'"),
        (Code::OutOfRange, "cast.ann.goal.more = { want = 'open(box)', importance = 101 }"),
        (Code::OutOfRange, "cast.ann.status = 999"),
        (Code::UnknownName, "cast.ann.knows.facts = 'open(bax)'"),
        (Code::UnknownName, "cast.ann.knows.fragment.f.acts = 'fly'"),
        (Code::UnknownName, "cast.ann.toward.annn.stance = 'rude'"),
        (Code::UnknownName, "cast.ann.program = 'standart'"),
        (Code::UnknownName, "phrase.lockd.lacks = 'no'"),
        (Code::UnknownPredicate, "cast.ann.social.r = { when = 'mien(P)', then = 'enable(P)' }"),
        (Code::UnknownPredicate, "cast.ann.social.r = { when = 'mine(P)', then = 'enabel(P)' }"),
        (Code::Unbound, "cast.ann.social.r = { when = 'mine(P)', then = 'enable(Q)' }"),
        (Code::UnknownName, "cast.ann.social.r = { when = 'present(Who)', speak = 'beg', line = 'thanks' }"),
    ];
    for (code, line) in cases {
        let Err(LoadError::Mistakes(report)) = try_load(&[("house.toml", format!("{line}\n{HOUSE}"))], &[])
        else {
            panic!("{line} was accepted");
        };
        assert!(
            matches!(report.diagnostics(), [only] if only.mistake.code == code && only.line == 1),
            "{report}"
        );
    }
}
