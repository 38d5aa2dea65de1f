//! What an outside mind is told of its place, and of what it could do there.

use troupe_authoring::{Request, load};
use troupe_logic::Term;
use troupe_model::protocol::{HostHello, HostToWorld, LinkId, WorldToHost};
use troupe_model::{HostKey, LeasePass, Seed};
use troupe_world::{Delivery, Input, State, World};

use crate::harness::{Play, pack, real_time};

fn ask(play: &Play, question: &str) -> Vec<Term> {
    let answer = play.sim.world().answer(&question.parse().unwrap()).unwrap().finish();
    answer.annotations.iter().map(|annotation| annotation.what.clone()).collect()
}

/// Each act of these actions, as `TERM: WORDS`.
fn acts(play: &Play, who: &str, actions: &[&str]) -> Vec<String> {
    let listed = ask(play, &format!("acts({who})"));
    let listed = listed.iter().filter_map(|what| Some((what.args().first()?, what.args()[1].as_text()?)));
    let wanted = listed.filter(|(act, _)| actions.contains(&act.parts().0));
    wanted.map(|(act, words)| format!("{act}: {}", words.as_str())).collect()
}

#[test]
fn look_is_what_a_player_reads() {
    let mut play = Play::new(
        "place.hall.look = 'Bare boards.'\nthing.cup = { in = 'hall', look = 'Chipped.' }\nthing.mop.in = 'hall'",
    );
    play.reply("take cup");
    let seen = ask(&play, "look(ada)");
    let mut read = |line| Term::text(play.reply(line));
    assert_eq!(seen[0], Term::new("place", [Term::atom("hall"), read("look")]));
    assert_eq!(seen[1], Term::new("carrying", [read("inventory")]));
    assert!(seen.contains(&Term::new("sight", [Term::atom("cup"), Term::text("the cup"), read("x cup")])));
}

#[test]
fn acts_have_several_arguments_and_leave_free_text_open() {
    let play = Play::new(
        "start = 'hall'\nplace.hall = { exits.north = 'yard', facts = 'pastime(tag)' }\nplace.yard = {}
        cast.nan = {}\nthing.cup.in = 'nan'\nthing.mop.in = 'hall'
        thing.bag = { in = 'nan', is = 'container' }",
    );
    assert_eq!(
        acts(&play, "nan", &["go", "take", "put", "give", "say", "look"]),
        [
            "give(bag, ada): give the bag to Ada",
            "give(cup, ada): give the cup to Ada",
            "go(north): go north",
            "put(cup, bag): put the cup in the bag",
            "say(Words): say WORDS",
            "say(Words, ada): say to Ada WORDS",
            "take(mop): take the mop",
        ]
    );
    assert!(
        acts(&play, "nan", &["invite"])
            .contains(&"invite(ada, tag, Words): invite Ada to tag saying WORDS".into())
    );
}

#[test]
fn the_moves_of_a_game_are_listed_for_the_one_whose_turn_it_is() {
    let mut play =
        Play::new("place.hall = {}\ncast.nan = {}\nthing.table = { in = 'hall', is = 'chess_table' }");
    assert_eq!(acts(&play, "ada", &["play", "resign"]), [""; 0]);
    play.reply("challenge nan");
    let moves = acts(&play, "ada", &["play"]);
    assert_eq!((moves.len(), moves[0].as_str()), (20, r#"play(_, _, "a2a3"): move a2a3"#));
    assert_eq!(acts(&play, "nan", &["play", "resign"]), ["resign: resign"]);
}

#[test]
fn nothing_hidden_is_given_away() {
    let mut play = Play::new(
        r#"start = 'hall'
        place.hall.exits.north = { to = 'vault', when = 'open(chest)' }
        place.vault = {}
        thing.chest = { in = 'hall', is = ['container', 'openable', 'fixture'] }
        thing.ruby = { in = 'chest', known = 'it is glass' }
        thing.note = { in = 'hall', facts = 'hidden' }
        action.dial = { typed = 'dial {Code:number}', needs = 'Code = 4711', tell = 'Click.' }
        action.whisper = { typed = 'whisper {Password:word}', needs = 'Password = sesame', tell = 'Click.' }"#,
    );
    let told = |play: &Play| format!("{:?} {:?}", ask(play, "look(ada)"), ask(play, "acts(ada)"));
    for secret in ["ruby", "note", "north", "vault", "4711", "sesame"] {
        assert!(!told(&play).contains(secret), "{secret} is in {}", told(&play));
    }
    assert_eq!(
        acts(&play, "ada", &["dial", "whisper"]),
        ["dial(Code): dial CODE", "whisper(Password): whisper PASSWORD"]
    );
    play.reply("open chest");
    assert_eq!(acts(&play, "ada", &["go", "take"]), ["go(north): go north", "take(ruby): take the ruby"]);
    assert!(!told(&play).contains("vault"));
}

#[test]
fn a_character_may_ask_only_about_itself_and_is_told_only_its_own_secrets() {
    let pack = pack(
        "place.hall = {}\ncast.tom = {}\ncast.nan.knows.fragment.trick.acts = ['thump']
        action.thump = { typed = 'thump', secret = true, then = 'running', tell = 'Thump.' }",
    );
    let mut world = World::open(State::default(), pack.edition, real_time(0).world).unwrap();
    let (link, key) = (LinkId(1), HostKey([1; 16]));
    let hello = HostHello {
        name: "lab".into(),
        key,
        bridge: "none".into(),
        brings: Vec::new(),
        takes: Vec::new(),
        only: Vec::new(),
    };
    world.handle(Input::Host(link, HostToWorld::Hello(hello)));
    let mut told = |asker: &str, question: &str| {
        let epoch = world.status().cast.iter().find(|casting| casting.character == asker).unwrap().epoch;
        let (pass, question) = (LeasePass { character: asker.into(), epoch, key }, question.parse().unwrap());
        world.handle(Input::Host(link, HostToWorld::Ask { pass, question }));
        let answer = world.take_output().deliveries.into_iter().find_map(|(_, delivery)| match delivery {
            Delivery::Host(WorldToHost::Answer(answer)) => Some(answer),
            _ => None,
        });
        answer.unwrap().annotations.iter().map(|annotation| annotation.id.to_string()).collect::<Vec<_>>()
    };
    let [nan, tom] = ["nan", "tom"].map(|who| told(who, &format!("acts({who})")));
    assert!(nan.contains(&"action.thump".into()));
    assert!(tom.contains(&"action.wait".into()) && !tom.contains(&"action.thump".into()));
    assert!(!told("tom", "look(tom)").is_empty());
    assert_eq!([told("tom", "acts(nan)"), told("tom", "look(nan)")].concat(), [""; 0]);
    let outside = world.answer(&"acts(nan)".parse().unwrap()).unwrap().finish();
    assert!(outside.annotations.iter().all(|annotation| annotation.id != "action.thump"));
}

#[test]
fn bounded_a_crowded_room_loses_the_longest_lists_and_says_so() {
    let things: String = (0..300).map(|n| format!("thing.pea{n}.in = 'hall'\n")).collect();
    let play =
        Play::new(&format!("start = 'hall'\nplace.hall.exits.north = 'yard'\nplace.yard = {{}}\n{things}"));
    let listed = ask(&play, "acts(ada)");
    assert!((1000..=1025).contains(&listed.len()), "{}", listed.len());
    assert_eq!(listed.last(), Some(&Term::atom("more")));
    assert_eq!(acts(&play, "ada", &["go", "wait"]), ["go(north): go north", "wait: wait"]);
    assert!(!ask(&Play::new("place.hall = {}"), "acts(ada)").contains(&Term::atom("more")));
}

#[test]
fn a_player_who_types_a_listed_act_does_that_action() {
    for world in ["pyramid", "museum", "playground"] {
        let mut play = Play::with(&load(&Request::of(world)).unwrap(), real_time(0), &["ada"]);
        let mut dice = Seed(1).dice(world);
        for _ in 0..25 {
            // Each action is as likely as any other, or else the walk would never leave the first room.
            let mut listed = acts(
                &play,
                "ada",
                &["go", "take", "drop", "give", "show", "open", "push", "move", "challenge"],
            );
            dice.shuffle(&mut listed);
            let action = |act: &String| act.split('(').next().unwrap().to_string();
            let mut actions: Vec<String> = listed.iter().map(action).collect();
            actions.sort();
            actions.dedup();
            let chosen = &actions[dice.below(actions.len())];
            let words = listed.iter().find(|act| action(act) == *chosen).unwrap().split_once(": ").unwrap().1;
            let before = play.story().len();
            let reply = play.reply(words);
            let done = play.story().get(before).map(|event| event.act.to_string());
            assert_eq!(done.as_ref(), Some(chosen), "in {world}, \"{words}\" got: {reply}");
        }
    }
}
