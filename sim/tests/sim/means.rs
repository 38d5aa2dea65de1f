//! Plans with the actions that authors write: making and using up, cases, rules as conditions, and waiting.

use std::sync::Arc;

use troupe_authoring::LoadedPack;
use troupe_logic::Term;
use troupe_model::{Event, payload};
use troupe_planner::Plan;

use crate::harness::{check_replayable, pack, played};

const COTTAGE: &str = r#"
    start = "hall"
    place.hall.exits = { north = "wood", east = "shop" }
    place.wood.exits.south = "hall"
    place.shop.exits.west = "hall"
    stock.voice.idle = []
    cast.una.knows.places = ["wood", "shop"]
    cast.una.goal.g.called = "get on"
    cast.una.goal.g.importance = 80
"#;

/// Una's world, in which she wants `want`.
pub fn cottage(want: &str, more: &str) -> LoadedPack {
    pack(&format!("{COTTAGE}\ncast.una.goal.g.want = '{want}'\n{more}"))
}

pub struct Story(pub Vec<Arc<Event>>);

impl Story {
    #[track_caller]
    pub fn of(world: &LoadedPack, ticks: u64, script: &str) -> Self {
        let story = played(world, 1, ticks, script).1;
        story.iter().for_each(|event| println!("{:4} [{}] {}", event.tick.0, event.place, event.text));
        Self(story)
    }

    /// The acts that were steps of anybody's plan, or that happened by themselves.
    pub fn steps(&self) -> String {
        let steps = self.0.iter().filter(|event| event.source == "plan" || event.actor.is_none());
        Vec::from_iter(steps.map(|event| event.act.as_str())).join(" ")
    }

    pub fn count(&self, act: &str) -> usize {
        self.0.iter().filter(|event| event.act == act).count()
    }

    #[track_caller]
    pub fn first(&self, act: &str) -> &Event {
        self.0.iter().find(|event| event.act == act).unwrap_or_else(|| panic!("no {act}"))
    }

    pub fn says(&self, words: &str) -> bool {
        self.0.iter().any(|event| event.text.contains(words))
    }

    /// What Una was seen to feel, in order.
    pub fn feelings(&self) -> String {
        let shown =
            self.0.iter().filter(|event| event.act == "express" && event.actor.as_deref() == Some("una"));
        Vec::from_iter(shown.map(|event| event.args[0].to_string())).join(" ")
    }

    /// She thought once, and nothing went wrong.
    pub fn is_smooth(&self) -> bool {
        self.feelings() == "hopeful glad" && self.count("think") == 1
    }

    /// What the last plan that was told lacked, and the words for it.
    #[track_caller]
    pub fn lack(&self) -> (String, &str) {
        let told = self.0.iter().rfind(|event| event.act == "inform").expect("no plan was told");
        let plan = Plan::from_terms(&payload::unpack(&told.args).unwrap()).unwrap();
        (Vec::from_iter(plan.missing.iter().map(Term::to_string)).join(" "), &told.text)
    }
}

/// Ada is there to hear the plan.
const HEARD: &str = "1 ada wait";

const FIREWOOD: &str = r#"
    class.log = {}
    action.chop = { typed = "chop wood", in = "wood", then = "new(L, log), in(L, wood)", tell = "{actor} {chop} a log." }
    action.stoke = { typed = "burn {L:log}", in = "hall", needs = "holds(Actor, L)", then = "destroy(L), warm(Actor)", tell = "{actor} {burn} {a L}." }
"#;

const KETTLE: &str = r#"
    thing.kettle = { is = "fixture", in = "hall" }
    action.heat = { typed = "put the kettle on", in = "hall", needs = "not heating(kettle)", then = "heating(kettle)", tell = "{actor} {put} the kettle on." }
    action.boil = { when = "heating(kettle)", after = 20, then = "not heating(kettle), hot(kettle)", tell = "The kettle whistles." }
    action.brew = { typed = "make tea", in = "hall", needs = "hot(kettle)", then = "not hot(kettle), new(T, tea), in(T, Actor)", tell = "{actor} {make} tea." }
    class.tea = {}
"#;

#[test]
fn a_thing_is_made_taken_and_used_up() {
    let story = Story::of(&cottage("warm(Me)", FIREWOOD), 70, HEARD);
    assert_eq!(story.steps(), "go chop take go stoke");
    assert!(
        story.is_smooth() && story.says("chop wood, take the log, go to the hall, and then burn the log")
    );
}

#[test]
fn a_recipe_takes_two_made_ingredients_one_of_them_made_out_of_sight() {
    let more = r#"
        class = { flour = {}, butter = {}, cake = { facts = "sweet" } }
        action.mill = { typed = "start the mill", in = "hall", then = "new(F, flour), in(F, shop)", tell = "{actor} {start} the mill." }
        action.churn = { typed = "churn", in = "hall", then = "new(B, butter), in(B, Actor)", tell = "{actor} {churn}." }
        action.bake = { typed = "bake {F:flour} with {B:butter}", needs = "holds(Actor, F), holds(Actor, B)", then = "destroy(F), destroy(B), new(C, cake), in(C, Actor)", tell = "{actor} {bake}." }
    "#;
    let story = Story::of(&cottage("holds(Me, C), sweet(C)", more), 60, "");
    assert_eq!(["mill", "churn", "take", "bake"].map(|act| story.count(act)), [1; 4]);
    assert!(story.is_smooth());
}

#[test]
fn several_of_one_kind_are_made_and_counted() {
    let three = "count((holds(Me, L), type(L, log)), N), N >= 3";
    let story = Story::of(&cottage(three, FIREWOOD), 70, HEARD);
    assert_eq!((story.count("chop"), story.count("take")), (3, 3));
    assert!(story.is_smooth() && story.says("chop wood a few times, and then take the logs"));

    let raft = "action.lash = { typed = 'build a raft', needs = 'holds(Actor, A), type(A, log), holds(Actor, B), type(B, log), A \\= B', \
        then = 'destroy(A), destroy(B), afloat(Actor)', tell = '{actor} {build} a raft.' }";
    let story = Story::of(&cottage("afloat(Me), warm(Me)", &format!("{FIREWOOD}\n{raft}")), 80, "");
    assert_eq!(["chop", "lash", "stoke"].map(|act| story.count(act)), [3, 1, 1]);
    assert!(story.is_smooth());
}

#[test]
fn what_is_used_up_is_not_counted_on_twice_and_a_class_can_be_got_rid_of() {
    let more = r#"
        class = { coin = {}, weed.is = "fixture" }
        thing = { penny = { is = "coin", in = "una" }, groat = { is = "coin", in = "wood" }, dock = { is = "weed", in = "wood" }, nettle = { is = "weed", in = "hall" } }
        action.buy = { typed = "buy {What:bread|milk}", in = "shop", needs = "holds(Actor, C), type(C, coin)", then = "destroy(C), bought(Actor, What)", tell = "{actor} {buy} {What}." }
        action.hoe = { typed = "hoe {W:weed}", then = "destroy(W)", tell = "{actor} {hoe} {W}." }
    "#;
    let story = Story::of(&cottage("bought(Me, bread), bought(Me, milk)", more), 50, "");
    assert!(story.steps() == "go take go go buy buy" && story.is_smooth());
    let story = Story::of(&cottage("not type(_, weed)", more), 40, "");
    assert!(story.steps() == "hoe go hoe" && story.is_smooth());
}

#[test]
fn a_number_is_saved_up() {
    let more = r#"
        cast.una.facts = "coins(0)"
        action.work = { typed = "work", needs = "coins(Actor, N)", then = "not coins(Actor, _), coins(Actor, N + 2)", tell = "{actor} {work}." }
        action.buy = { typed = "buy a hat", in = "shop", needs = "coins(Actor, N), N >= 5", then = "not coins(Actor, _), coins(Actor, N - 5), smart(Actor)", tell = "{actor} {buy} a hat." }
    "#;
    let story = Story::of(&cottage("smart(Me)", more), 50, "");
    assert!(story.count("work") == 3 && story.is_smooth());
}

#[test]
fn the_case_that_helps_is_brought_about_and_an_earlier_one_is_avoided() {
    let more = r#"
        thing = { rod.in = "hall", worm.in = "wood", bell.in = "una", drum.in = "una" }
        [action.fish]
        typed = "fish"
        in = "shop"
        needs = "holds(Actor, rod)"
        tell = "{actor} {catch} nothing."
        case.noisy = { when = "holds(Actor, bell), holds(Actor, drum)", then = "wet(Actor)", tell = "{actor} {fall} in." }
        case.baited = { when = "holds(Actor, worm)", then = "destroy(worm), fed(Actor)", tell = "{actor} {land} a perch." }
    "#;
    let story = Story::of(&cottage("fed(Me)", more), 60, "");
    assert!(
        story.says("lands a perch")
            && story.count("fish") == 1
            && story.count("drop") == 1
            && story.is_smooth()
    );
}

#[test]
fn a_rule_may_call_itself_to_any_depth_and_be_denied() {
    let valves: String = (1..=5)
        .map(|n| format!("thing.v{n} = {{ is = 'valve', in = 'hall', facts = 'feeds(v{})' }}\n", n % 5 + 1))
        .collect();
    let more = valves
        + r#"
        class.valve.is = "fixture"
        rules.flows = "flows(v1) :- turned(v1).  flows(V) :- turned(V), feeds(Before, V), V \\= v1, flows(Before)."
        action.turn_on = { typed = "turn on {V:valve}", needs = "not turned(V)", then = "turned(V)", tell = "{actor} {turn} on {V}." }
        action.turn_off = { typed = "turn off {V:valve}", needs = "turned(V), V = v1", then = "not turned(V)", tell = "{actor} {turn} off {V}." }
        action.wash = { typed = "wash", needs = "flows(v5)", then = "clean(Actor)", tell = "{actor} {wash}." }
    "#;
    let story = Story::of(&cottage("clean(Me), not flows(v5)", &more), 60, "");
    assert_eq!(story.steps(), "turn_on turn_on turn_on turn_on turn_on wash turn_off");
    assert!(story.is_smooth());
}

#[test]
fn a_goal_may_be_a_rule_about_every_thing_of_a_class() {
    let more = r#"
        class.plate = {}
        thing = { dish = { is = "plate", in = "hall" }, saucer = { is = "plate", in = "wood" }, rack = { is = ["surface", "fixture"], in = "hall" } }
        rules.tidy = "tidy :- not (type(P, plate), not (clean(P), on(P, rack)))."
        action.scrub = { typed = "scrub {P:plate}", in = "hall", needs = "holds(Actor, P)", then = "clean(P)", tell = "{actor} {scrub} {P}." }
    "#;
    let story = Story::of(&cottage("tidy", more), 60, "");
    assert!(["scrub", "put"].map(|act| story.count(act)) == [2, 2] && story.is_smooth());
}

#[test]
fn an_effect_for_every_thing_and_a_tabled_rule_are_foreseen() {
    let more = r#"
        thing = { tub = { is = ["container", "fixture"], in = "hall" }, shirt.in = "hall", scarf.in = "wood" }
        action.launder = { typed = "do the washing", in = "hall", then = "forall(in(X, tub), clean(X))", tell = "{actor} {scrub}." }
    "#;
    let story = Story::of(&cottage("clean(shirt), clean(scarf)", more), 45, "");
    assert!(["put", "launder"].map(|act| story.count(act)) == [2, 1] && story.is_smooth());

    let more = r#"
        class.post.is = "fixture"
        thing = { a = { is = "post", in = "hall", facts = "beside(b)" }, b = { is = "post", in = "hall", facts = "beside(c)" }, c = { is = "post", in = "hall" } }
        rules.linked = "tabled([linked]).  linked(A, B) :- wired(A, B) ; wired(B, A).  linked(A, C) :- linked(A, B), linked(B, C)."
        action.wire = { typed = "wire {A:post} to {B:post}", needs = "beside(A, B)", then = "wired(A, B)", tell = "{actor} {run} a wire." }
    "#;
    let story = Story::of(&cottage("linked(c, a)", more), 30, "");
    assert!(story.steps() == "wire wire" && story.is_smooth());
}

#[test]
fn a_thing_is_reached_however_deep_it_is_shut_away() {
    let more = r#"
        class.box.is = ["container", "openable", "fixture"]
        thing = { chest = { is = "box", in = "wood" }, casket = { is = "box", in = "chest" }, tin = { is = "box", in = "casket" }, ring.in = "tin" }
    "#;
    let story = Story::of(&cottage("holds(Me, ring)", more), 40, "");
    assert!(story.steps() == "go open open open take" && story.is_smooth());
}

#[test]
fn an_action_may_take_any_thing_person_or_value_and_many_of_them() {
    let cases = [
        ("typed = 'juggle {T:thing}', needs = 'holds(Actor, T)'", "take act"),
        ("typed = 'hail {W:person}', needs = 'W \\= Actor'", "act"),
        ("typed = 'point {W:way}'", "act"),
        ("typed = 'dream of {P:any}'", "act"),
        ("typed = 'stack {A:brick} {B:brick} {C:brick} {D:brick}', needs = 'A \\= B, C = A, D = B'", "act"),
    ];
    for (action, steps) in cases {
        let more = format!(
            "thing = {{ pebble.in = 'hall', one = {{ is = 'brick', in = 'hall' }}, two = {{ is = 'brick', in = 'hall' }} }}\n\
             class.brick.is = 'fixture'\ncast.olaf = {{}}\naction.act = {{ {action}, then = 'amused(Actor)', tell = 'Ha.' }}"
        );
        let story = Story::of(&cottage("amused(Me)", &more), 45, "");
        assert!(story.steps() == steps && story.is_smooth(), "{action}");
    }
}

#[test]
fn a_way_or_a_choice_is_told_as_a_bare_word() {
    let more =
        "action.point = { typed = 'point {W:way} for {Why:luck|joy}', then = 'amused(Actor)', tell = 'Ha.' }";
    let told = Story::of(&cottage("amused(Me)", more), 30, HEARD).first("inform").text.clone();
    assert!(told.contains("point east for luck") || told.contains("point east for joy"), "{told}");
}

#[test]
fn what_a_step_does_out_of_sight_is_believed() {
    let more = r#"
        thing.chest = { is = ["container", "openable", "fixture"], in = "wood", facts = "locked" }
        thing.ring.in = "chest"
        action.crank = { typed = "turn the crank", in = "hall", then = "not locked(chest)", tell = "{actor} {turn} the crank." }
    "#;
    let story = Story::of(&cottage("holds(Me, ring)", more), 40, "");
    assert!(story.steps() == "crank go open take" && story.is_smooth());
}

#[test]
fn she_waits_for_the_kettle_each_time() {
    let story = Story::of(&cottage("count((holds(Me, T), type(T, tea)), 2)", KETTLE), 100, HEARD);
    assert_eq!(story.steps(), "heat boil brew heat boil brew");
    assert!(
        story.is_smooth() && story.says("put the kettle on, wait until the kettle is hot, make tea, put")
    );
}

#[test]
fn she_waits_for_a_time_however_it_is_written() {
    let buy = |needs: &str| {
        format!(
            "action.buy = {{ typed = 'buy a bun', in = 'shop', needs = '{needs}', then = 'fed(Actor)', tell = 'Mm.' }}\n"
        )
    };
    let light = "action.order = { typed = 'order', in = 'shop', needs = 'not ordered(_, _)', then = 'ordered(Actor, tick)', tell = 'Ding.' }";
    let cases = [
        (buy("tick >= 150"), 150),
        (
            buy("trading(shop)")
                + "action.opening = { when = 'tick > 40', then = 'trading(shop)', tell = 'The shop opens.' }",
            41,
        ),
        (
            buy("trading(shop)")
                + "action.opening = { after = 130, then = 'trading(shop)', tell = 'The shop opens.' }",
            130,
        ),
        (buy("ordered(Actor, Then), Age is tick - Then, Age > 30") + light, 45),
        (buy("time(evening)") + "day.length = 300", 190),
    ];
    for (more, earliest) in cases {
        let story = Story::of(&cottage("fed(Me)", &more), earliest + 20, "");
        assert!(
            (earliest..earliest + 10).contains(&story.first("buy").tick.0) && story.is_smooth(),
            "{more}"
        );
    }
}

#[test]
fn a_time_that_was_too_far_off_to_plan_for_is_not_forgotten() {
    let more = "cast.una.pace = 500\naction.buy = { typed = 'buy', needs = 'tick > 3700', then = 'fed(Actor)', tell = 'Mm.' }";
    let story = Story::of(&cottage("fed(Me)", more), 3720, "");
    assert_eq!(story.feelings(), "worried hopeful glad");
}

#[test]
fn she_sees_to_another_goal_while_she_waits_and_gives_up_on_what_does_not_come() {
    let errand = "thing.cup.in = 'wood'\ncast.una.goal.cup = { want = 'holds(Me, cup)', importance = 20 }";
    let story = Story::of(
        &cottage("holds(Me, T), type(T, tea)", &format!("{}{errand}", KETTLE.replace("20", "60"))),
        110,
        "",
    );
    assert_eq!(story.steps(), "heat go take boil go brew");

    // The hen has laid her one egg, and a fox has had it.
    let hen = "thing.hen = { is = 'fixture', in = 'hall', facts = 'broody' }\nclass.egg = {}\ncast.una.goal.g.when = 'tick > 30'\n\
        action.lay = { when = 'broody(hen)', after = 10, then = 'new(E, egg), in(E, hall)', tell = 'Cluck.' }\n\
        action.soothe = { typed = 'soothe', secret = true, then = 'not broody(hen)', tell = 'Hush.' }\n\
        action.fox = { when = 'in(E, hall), type(E, egg)', after = 2, plan = false, then = 'destroy(E)', tell = 'A fox.' }";
    let story = Story::of(&cottage("holds(Me, E), type(E, egg)", hen), 200, "");
    assert_eq!((story.steps().as_str(), story.feelings().as_str()), ("lay fox", "worried"));
}

#[test]
fn nobody_waits_for_what_would_end_the_goal() {
    let more = "day.length = 300\naction.sup = { typed = 'sup', needs = 'time(evening)', then = 'fed(Actor)', tell = 'Mm.' }";
    let world = cottage("fed(Me)", &format!("{more}\ncast.una.goal.g.when = 'time(morning)'"));
    assert_eq!(Story::of(&world, 30, "").feelings(), "worried");
}

#[test]
fn a_crowd_a_clutter_and_a_clock_do_not_delay_the_verdict_on_a_hopeless_goal() {
    let crowd = (1..=6).map(|n| format!("cast.guest_{n}.autonomy = 'puppet'\n"));
    let clutter = (1..=30)
        .map(|n| format!("class.sort_{n} = {{}}\nthing.oddment_{n} = {{ is = 'sort_{n}', in = 'wood' }}\n"));
    let more = String::from_iter(crowd.chain(clutter))
        + "day.length = 3000\nclass.axe = {}\n\
        action.fell = { typed = 'fell', needs = 'time(evening), holds(Actor, A), type(A, axe)', then = 'done(Actor)', tell = 'So.' }";
    let story = Story::of(&cottage("done(Me)", &more), 40, "");
    assert_eq!(story.feelings(), "worried");
    assert!(story.first("express").tick.since(story.first("think").tick) < 20);
}

#[test]
fn what_is_said_to_be_missing_is_missing() {
    let act = |needs: &str| {
        format!("action.act = {{ typed = 'act', needs = '{needs}', then = 'done(Actor)', tell = 'So.' }}\n")
    };
    let chest = "thing.chest = { is = ['container', 'openable', 'fixture'], in = 'wood', facts = 'locked' }\nthing.ring.in = 'chest'\n";
    let axe =
        FIREWOOD.replace("in = \"wood\"", "needs = \"holds(Actor, A), type(A, axe)\"") + "class.axe = {}\n";
    let cases = [
        (act("warm(Actor)") + &axe, "type(_, axe)", "I don't know of any axe"),
        (act("holds(Actor, ring)") + chest, "unlocks(_, chest)", "I don't know of any key to the chest"),
        (
            act("not locked(chest), in(ring, _)") + &chest.replace("'openable', ", ""),
            "not locked(chest)",
            "the chest is locked",
        ),
        (
            act("coins(Actor, N), N > 4") + "cast.una.facts = 'coins(1)'",
            "enough(coins(una, _))",
            "I can't get enough coins",
        ),
        (
            act("count((holds(Actor, L), type(L, log)), N), N > 1")
                + "class.log = {}\nthing.bough = { is = 'log', in = 'hall' }",
            "enough((holds(una, _), type(_, log)))",
            "I can't get enough logs",
        ),
        (act("tick < 1"), "tick < 1", "it is the wrong time"),
        (
            act("hot(kettle)")
                + &KETTLE.replace("not heating(kettle)\", then", "full(kettle)\", then")
                + "predicate.full = 1",
            "full(kettle)",
            "the kettle is not full",
        ),
    ];
    for (more, missing, words) in cases {
        let story = Story::of(
            &cottage("done(Me)", &format!("{more}\ncast.una.independence = true")),
            30,
            "20 ada ask una about plans",
        );
        let (lacked, said) = story.lack();
        assert!(
            lacked == missing.parse::<Term>().unwrap().to_string() && said.contains(words),
            "{lacked}: {said}"
        );
    }
}

#[test]
fn replayable_while_making_and_waiting() {
    let world = cottage("warm(Me), holds(Me, T), type(T, tea)", &[FIREWOOD, KETTLE].concat());
    let (_, story) = check_replayable(&world, 1, 55, "");
    assert!(
        story.iter().any(|line| line.contains("makes tea"))
            && story.iter().any(|line| line.contains("burns a log"))
    );
}
