//! Several who plan around one another, over one spade.

use std::sync::Arc;

use troupe_authoring::{LoadedPack, Request, load};
use troupe_model::{Event, Seed, payload};
use troupe_planner::{Plan, Stance};
use troupe_sim::{Party, Sim};

use crate::harness::{Play, check_replayable, deeds, played, real_time, try_load};

const FARM: &str = r#"
    start = "yard"
    place.yard.exits = { north = "wood", south = "field", east = "pond" }
    place.wood.exits.south = "yard"
    place.field.exits.north = "yard"
    place.pond.exits.west = "yard"
    thing.spade.in = "yard"
    stock.voice.idle = []
    stock.goal.dig = { want = "site(Me, P), dug(P)", importance = 70 }
    action.dig = { typed = "dig", needs = "holds(Actor, spade), in(Actor, P), site(Actor, P)", then = "dug(P)", tell = "{actor} {dig}." }
    cast.ann = { status = 3, facts = "site(wood)", knows.places = ["wood", "field", "pond"] }
    cast.bob = { status = 2, facts = "site(field)", knows.places = ["wood", "field", "pond"] }
"#;

const IDLE_BOB: &str = "bob.goal.dig.want=in(Me, _)";

const CAT: &str =
    r#"cast.cat = { status = 1, facts = "site(pond)", knows.places = ["wood", "field", "pond"] }"#;

#[track_caller]
fn farm(more: &str, set: &[&str]) -> LoadedPack {
    try_load(&[("farm.toml", format!("{FARM}\n{more}"))], set).unwrap_or_else(|error| panic!("{error}"))
}

fn roommates(set: &[&str]) -> LoadedPack {
    load(&Request { set: set.iter().map(|one| one.to_string()).collect(), ..Request::of("roommates") })
        .unwrap()
}

fn diggers(story: &[Arc<Event>]) -> Vec<&str> {
    story.iter().filter(|event| event.act == "dig").filter_map(|event| event.actor.as_deref()).collect()
}

fn first<'a>(story: &'a [Arc<Event>], act: &str) -> Option<&'a Event> {
    story.iter().find(|event| event.act == act).map(|event| &**event)
}

fn plan_in(event: &Event) -> Plan {
    Plan::from_terms(&payload::unpack(&event.args).unwrap()).unwrap()
}

#[test]
fn the_lower_status_repairs_and_all_three_agree_to_one_plan() {
    let (_, story) = played(&farm(CAT, &[]), 1, 200, "");
    let proposal = first(&story, "propose").unwrap();
    let plan = plan_in(proposal);
    assert_ne!(proposal.actor.as_deref(), Some("ann"));
    assert!(plan.aims.len() >= 2 && Plan::from_terms(&plan.to_terms()) == Some(plan));
    let mut dug = diggers(&story);
    dug.sort_unstable();
    assert_eq!(dug, ["ann", "bob", "cat"]);

    for (set, repairer) in [("bob.status=2", "bob"), ("bob.status=4", "ann")] {
        let (_, story) = played(&farm("", &[set]), 1, 150, "");
        assert_eq!(
            (first(&story, "revising").unwrap().actor.as_deref(), diggers(&story).len()),
            (Some(repairer), 2)
        );
    }
}

#[test]
fn negotiation_ends_whatever_the_stances_and_whoever_falls_silent_or_leaves() {
    for seed in 0..40 {
        let mut dice = Seed(seed).dice("cast");
        let mut set = Vec::new();
        for who in ["ann", "bob", "cat"] {
            set.push(format!("{who}.stance={}", Stance::NAMES[dice.below(5)]));
            set.push(format!("{who}.status={}", dice.below(3)));
            set.extend(
                ["etiquette=false", "independence=true"]
                    .iter()
                    .filter(|_| dice.below(4) == 0)
                    .map(|key| format!("{who}.{key}")),
            );
        }
        let upset = [
            "",
            "director bob autonomy puppet",
            "director cat go pond",
            "director ann autonomy puppet for 70",
        ][dice.below(4)];
        let script =
            if upset.is_empty() { String::new() } else { format!("{} {upset}", 30 + dice.below(45)) };
        let (_, story) =
            played(&farm(CAT, &Vec::from_iter(set.iter().map(String::as_str))), seed, 1200, &script);

        let last = story.iter().rfind(|event| event.source == "social" || event.source == "plan").unwrap();
        let context = format!("seed {seed}: {set:?} {script}");
        assert!(last.tick.0 < 900, "{context}: it goes on, with {last:?}");
        assert!(
            !diggers(&story).is_empty() || upset.contains("puppet"),
            "{context}: nobody got anything done"
        );
    }
}

#[test]
fn a_stance_toward_one_other_overrides_the_usual_and_a_director_can_set_it() {
    let cases = [
        (&["steve.stance=meek", "steve.toward.jack.stance=rude"][..], ""),
        (&[], "5 director steve set toward.jack.stance rude"),
    ];
    for (set, script) in cases {
        let (_, story) = played(&roommates(set), 1, 110, script);
        assert_eq!(
            [deeds(&story, "steve", &["drive"]), deeds(&story, "jack", &["drive"])],
            [vec!["drive(beach)"], vec![]]
        );
        let anger = story
            .iter()
            .filter(|event| event.actor.as_deref() == Some("jack"))
            .map(|event| event.mood["anger"])
            .max();
        assert!(anger > Some(50), "{anger:?}");
    }
    let (_, story) = played(&roommates(&[]), 1, 70, "5 director steve set status 9");
    assert_eq!(first(&story, "revising").unwrap().actor.as_deref(), Some("jack"));
}

#[test]
fn without_etiquette_nobody_volunteers_and_with_independence_nobody_relies() {
    let (_, story) = played(&roommates(&["jack.etiquette=false"]), 1, 150, "");
    assert_eq!(deeds(&story, "jack", &["ask", "facilitate", "buy"]), ["buy()"]);

    let (_, story) = played(&farm("", &["bob.independence=true", "ann.independence=true"]), 1, 300, "");
    assert!(
        first(&story, "accept").is_none() && first(&story, "give").is_none() && diggers(&story) == ["ann"]
    );
}

#[test]
fn a_pack_can_replace_one_rule_or_the_whole_program() {
    let (_, story) = played(&farm("stock.social.think.when = 'false'", &[]), 1, 120, "");
    assert!(first(&story, "think").is_none() && first(&story, "propose").is_some());

    let silent = "stock.program = 'silent'\n[stock.social.just_do_it]\nprogram = 'silent'\nwhen = 'foremost(Goal)'\n\
        then = 'create(New), populate(New, Goal), modifiable(New), enable(New)'";
    let (_, story) = played(&farm(silent, &[]), 1, 120, "");
    assert!(story.iter().all(|event| event.source != "social") && diggers(&story).len() == 1);
}

#[test]
fn a_player_can_ask_request_object_and_accept() {
    let mut play = Play::with(
        &roommates(&["jack.goal.get_rich.importance=0", "steve.goal.go_surfing.importance=0"]),
        real_time(1),
        &["ada"],
    );
    assert_eq!(play.reply("drive jack to the beach"), "Jack has not agreed to come.");
    play.reply("ask jack to juggle");
    play.wait(15);
    play.reply("ask jack to drive me to the beach");
    play.wait(25);
    assert_eq!(
        deeds(&play.story(), "jack", &["reject", "accept", "drive"]),
        ["reject(ada)", "accept(ada, nothing)", "drive(beach, ada)"]
    );

    // She has the spade, so Ann must ask her for it. With no answer, Ann lets the matter drop.
    for (answer, dug) in [("accept", true), ("reject", false), ("wait", false)] {
        let mut play = Play::with(&farm("", &["bob.in=field", IDLE_BOB]), real_time(1), &["ada"]);
        play.reply("take spade");
        let asked = play.wait(35);
        assert!(asked.contains("you give the spade to me") && asked.contains(r#"Type "accept""#), "{asked}");
        play.reply(answer);
        play.wait(5);
        if dug {
            play.reply("give spade to ann");
        }
        play.wait(90);
        assert_eq!(
            (diggers(&play.story()) == ["ann"], first(&play.story(), "forget").is_some()),
            (dug, !dug),
            "{answer}"
        );
    }

    let mut play = Play::with(&farm("", &["bob.in=field", IDLE_BOB]), real_time(1), &["ada"]);
    play.wait(10);
    play.reply("i plan to take the spade and go to the pond");
    play.wait(10);
    assert_eq!(deeds(&play.story(), "ann", &["inform_problem", "take"]), ["inform_problem(ada)"]);
}

#[test]
fn replayable_in_the_middle_of_a_negotiation() {
    for (seed, stance) in (0..).zip(["fair", "rude", "helpful"]) {
        let (_, story) = check_replayable(&roommates(&[&format!("steve.stance={stance}")]), seed, 110, "");
        assert!(story.iter().any(|line| line.contains(r#""act":"surf""#)), "{stance}");
    }
}

#[test]
fn durable_obligations_and_agreements_survive_the_death_of_a_host() {
    let world = roommates(&[]);
    for seed in 0..12 {
        let mut play = Play::with(&world, real_time(seed), &[]);
        play.wait(20 + 5 * seed);
        Sim::restart(&mut play.sim, Party::Host(0)).unwrap();
        play.wait(130);
        let story = play.story();
        let done = [
            deeds(&story, "jack", &["accept", "drive", "buy"]),
            deeds(&story, "steve", &["propose", "drive", "surf"]),
        ];
        assert_eq!(
            done,
            [
                ["accept(steve, nothing)", "drive(mart, steve)", "buy()"],
                ["propose(jack)", "drive(beach)", "surf()"]
            ],
            "seed {seed}"
        );
    }
}

#[test]
fn nobody_goes_on_negotiating_over_what_a_player_has_taken_away() {
    for tick in [40, 48, 56, 58, 64] {
        let (_, story) = played(&roommates(&[]), 1, 300, &format!("{tick} pat drive to the beach"));
        let left = story.iter().find(|event| event.act == "drive").unwrap();
        let is_talk = |event: &&Arc<Event>| event.is("negotiation") || event.act == "accept";
        let last = story.iter().rfind(is_talk).unwrap();
        assert!(left.actor.as_deref() != Some("pat") || last.tick.0 < 180, "{tick}: {last:?}");
    }
}

#[test]
fn what_was_done_out_of_sight_is_reported_and_believed() {
    let errand = "thread.back = { in = 'field', when = 'dug(field)', do = { go = 'yard' } }";
    let set = [IDLE_BOB, "ann.goal.dig.want=dug(field)", "ann.facts=site(field)", "ann.stance=authoritative"];
    let (_, story) = played(&farm(errand, &set), 1, 200, "");
    assert_eq!(diggers(&story), ["bob"]);
    assert_eq!(deeds(&story, "bob", &["inform"]), ["inform(ann)"]);
    assert_eq!(deeds(&story, "ann", &["request", "forget"]), ["request(bob)"]);
    assert!(deeds(&story, "ann", &["express"]).contains(&"express(glad)".into()));
}

#[test]
fn a_request_is_met_if_it_spares_the_listeners_plan_and_may_name_a_third_person() {
    let (_, story) = played(&roommates(&[]), 1, 60, "15 ada ask jack to drive me to the mart");
    assert_eq!(deeds(&story, "jack", &["reject", "drive", "buy"]), ["drive(mart, ada)", "buy()"]);

    let idle = roommates(&["jack.goal.get_rich.importance=0", "steve.goal.go_surfing.importance=0"]);
    let script = "5 ada suggest that I drive you to the mart\n25 ada never mind\n30 ada ask jack to drive steve to the beach";
    let (_, story) = played(&idle, 1, 70, script);
    assert_eq!(deeds(&story, "jack", &["drive"]), ["drive(beach, steve)"]);
}

#[test]
fn a_conflict_among_four_is_settled_between_those_who_have_it() {
    let set = vec!["ines.stance=authoritative".into()];
    let (_, story) = played(&load(&Request { set, ..Request::of("rescue") }).unwrap(), 2, 200, "");
    assert!(first(&story, "hoist").is_some() && first(&story, "request").is_some());
}

#[test]
fn one_who_is_asked_without_a_pause_goes_on_answering() {
    let script: String = (1..60).map(|tick| format!("{tick} ada ask nan about plans\n")).collect();
    let (_, story) = played(&crate::harness::pack("place.hall = {}\ncast.nan = {}"), 1, 60, &script);
    let answers = story.iter().filter(|event| event.source == "social").map(|event| event.tick.0);
    let ticks: Vec<u64> = [0].into_iter().chain(answers).chain([60]).collect();
    assert!(ticks.windows(2).all(|pair| pair[1] - pair[0] <= 15), "{ticks:?}");
}
