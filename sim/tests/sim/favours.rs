//! Plans that need a thing from somebody else, or their consent.

use crate::harness::check_replayable;
use crate::means::{Story, cottage};

const SPADE: &str = r#"
    thing.spade.in = "olaf"
    cast.olaf.in = "wood"
    cast.una.knows.facts = ["in(spade, olaf)", "in(olaf, wood)"]
    action.dig = { typed = "dig", in = "hall", needs = "holds(Actor, spade)", then = "dug(hall)", tell = "{actor} {dig}." }
"#;

const BARROW: &str = r#"
    thing.barrow.in = "hall"
    cast.olaf.toward.una.relation = "friend"
    [action.wheel]
    typed = "wheel {Whom:person} to {Place:any}"
    needs = ['in(Actor, From), in(Whom, From), Whom \= Actor', "exit(From, _, Place)", "holds(Actor, barrow)", "willing(Whom, Actor)"]
    then = "in(Actor, Place), in(Whom, Place)"
    tell = "{actor} {wheel} {Whom} to {Place}."
"#;

#[test]
fn she_finds_the_holder_and_asks() {
    let story = Story::of(&cottage("dug(hall)", SPADE), 60, "1 ada wait");
    assert_eq!(story.steps(), "go give go dig");
    assert!(story.is_smooth() && story.says("ask Olaf for the spade"));
    assert!(story.first("request").text.contains("you give the spade to me"));
    let familiar = SPADE.replace("cast.una.knows.facts", "# ");
    assert_eq!(Story::of(&cottage("dug(hall)", &familiar), 40, "").steps(), "go give go dig");
    let (_, story) = check_replayable(&cottage("dug(hall)", SPADE), 1, 40, "");
    assert!(story.iter().any(|line| line.contains("Una digs")));
}

#[test]
fn she_asks_each_of_two_holders() {
    let more = SPADE
        .replace("spade)\"", "spade), holds(Actor, seed)\"")
        .replace("wood)\"]", "wood)\", \"in(seed, pia)\", \"in(pia, shop)\"]");
    let story = Story::of(
        &cottage("dug(hall)", &format!("{more}thing.seed.in = 'pia'\ncast.pia.in = 'shop'")),
        70,
        "",
    );
    assert!(["request", "give", "dig"].map(|act| story.count(act)) == [2, 2, 1] && story.is_smooth());
}

#[test]
fn she_looks_for_a_holder_who_has_moved_and_bears_no_grudge() {
    let story =
        Story::of(&cottage("dug(hall)", &SPADE.replace("olaf.in = \"wood\"", "olaf.in = \"shop\"")), 70, "");
    assert_eq!((story.steps().as_str(), story.feelings().as_str()), ("go go go give go dig", "hopeful glad"));

    let away = SPADE.replace("olaf.in = \"wood\"", "olaf.in = \"moon\"") + "place.moon = {}";
    let story = Story::of(&cottage("dug(hall)", &away), 70, "50 ada go east\n55 ada ask una about plans");
    assert_eq!((story.steps().as_str(), story.lack().0.as_str()), ("go go go", "in(olaf, _)"));
    assert!(story.lack().1.contains("I can't find Olaf"));
}

#[test]
fn one_who_keeps_a_thing_refuses_and_is_not_asked_again() {
    let more = format!("{SPADE}cast.olaf.facts = 'keeps(spade)'\ncast.olaf.toward.una.relation = 'friend'");
    let story = Story::of(&cottage("dug(hall)", &more), 300, "");
    assert_eq!(["request", "reject", "give"].map(|act| story.count(act)), [1, 1, 0]);
    assert!(story.lack().0 == "in(spade, una)" && story.lack().1.contains("you have the spade"));
}

#[test]
fn nobody_asks_an_adversary_or_asks_at_all_if_independent() {
    for more in ["cast.una.toward.olaf.relation = 'adversary'", "cast.una.independence = true"] {
        let story = Story::of(&cottage("dug(hall)", &format!("{SPADE}{more}")), 40, "");
        assert_eq!((story.steps().as_str(), story.feelings().as_str()), ("", "worried"));
    }
}

#[test]
fn she_looks_for_somebody_whom_an_action_needs_and_she_has_never_met() {
    let more = "cast.goat = { in = 'shop', autonomy = 'puppet' }
        action.milk = { typed = 'milk', needs = 'together(Actor, goat)', then = 'fed(Actor)', tell = 'Mm.' }";
    let story = Story::of(&cottage("fed(Me)", more), 60, "");
    assert!(story.steps().ends_with("go milk") && story.first("milk").place == "shop");
}

#[test]
fn a_favour_is_no_conflict_and_spoils_no_plan_of_the_helpers() {
    let more = SPADE.replace("holds(Actor, spade)", "holds(Actor, spade), dry")
        + "thing.bun.in = 'una'
        action.clear = { when = 'tick > 190', then = 'dry', tell = 'The rain stops.' }
        cast.pia.goal.tea = { want = 'holds(Me, bun)', when = 'tick > 30' }";
    let story = Story::of(&cottage("dug(hall)", &more), 260, "");
    assert_eq!(story.steps(), "give go clear give go dig");
    assert!(story.says("wait a while, and then dig") && !story.says("can't both"));
}

#[test]
fn consent_is_asked_at_once() {
    let story = Story::of(&cottage("in(olaf, shop)", BARROW), 40, "");
    assert!(story.steps() == "take wheel" && story.is_smooth() && story.count("inform") == 0);
    let asked = story.first("propose");
    assert!(asked.text.contains("wheel you to the shop") && asked.tick.0 < 20);
}

#[test]
fn consent_that_is_refused_is_what_is_missing() {
    let story = Story::of(
        &cottage("in(olaf, shop)", &BARROW.replace("friend", "adversary")),
        70,
        "55 ada ask una about plans",
    );
    assert_eq!((story.count("propose"), story.count("wheel")), (1, 0));
    assert!(story.lack().0 == "sides_with(olaf, _)" && story.lack().1.contains("I need Olaf to agree"));
}

#[test]
fn a_rival_who_takes_what_she_needs_meanwhile_angers_her() {
    let calm = Story::of(&cottage("in(olaf, shop)", BARROW), 40, "1 ada wait");
    for tick in ["express", "propose", "accept"].map(|act| calm.first(act).tick.0) {
        let story = Story::of(
            &cottage("in(olaf, shop)", BARROW),
            45,
            &format!("1 ada wait\n{} ada take barrow", tick + 1),
        );
        assert!(story.feelings() == "hopeful angry", "{tick}");
    }
}

#[test]
fn word_of_a_thing_whose_state_she_lacks_sends_her_to_look() {
    let more = "thing.pump = { is = 'fixture', in = 'shop' }
        action.oil = { typed = 'oil {Thing:thing}', plan = false, then = 'oiled(Thing)', tell = '{actor} {oil} {Thing}.' }
        action.fill = { typed = 'fill', in = 'shop', needs = 'oiled(pump)', then = 'fed(Actor)', tell = 'Splash.' }";
    let steps = |script: &str| Story::of(&cottage("fed(Me)", more), 90, script).steps();
    let oiling = "20 ada east\n22 ada oil pump\n24 ada west\n";
    let telling = "30 ada say Una, I oiled the pump";
    assert_eq!([oiling, &format!("{oiling}{telling}"), telling].map(steps), ["", "go fill", "go"]);
}

#[test]
fn a_favour_is_done_in_the_middle_of_a_chat_and_a_planner_has_no_time_for_one() {
    let anywhere = SPADE.replace("in = \"hall\", ", "");
    let chats = |who: &str, with: &str| {
        format!(
            "{anywhere}cast.pia.in = 'wood'\ncast.una.in = 'wood'\nscenario.s.b = {{ at = 8, direct.{who} = 'do invite with {with}' }}"
        )
    };
    let story = Story::of(&cottage("dug(hall)", &chats("pia", "olaf")), 70, "");
    assert!(story.count("request") == 1 && story.first("give").tick.since(story.first("request").tick) < 15);
    // She has never seen the hall, and still believes that she has dug it.
    assert_eq!(story.count("dig"), 1);
    let story = Story::of(&cottage("dug(hall)", &chats("pia", "una")), 70, "");
    assert!(story.first("decline").actor.as_deref() == Some("una") && story.count("dig") == 1);
}
