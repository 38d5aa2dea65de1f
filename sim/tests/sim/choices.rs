//! What players and outside minds are offered as choices, and what comes of handing one back.

use std::collections::BTreeSet;

use troupe_authoring::{Request, load};
use troupe_logic::Term;
use troupe_model::choice::{Choice, ChoiceKind, Picked};
use troupe_model::operator::Intervention;
use troupe_model::protocol::{HostHello, HostToWorld, LinkId, PlayerToWorld, WorldToHost, WorldToPlayer};
use troupe_model::{HostKey, Id, LeasePass, Seed, TimeMode, Trace};
use troupe_world::{Delivery, Input, State, World};

use crate::harness::{Play, pack, real_time, try_load};

const SAMPLES: [&str; 7] = ["pyramid", "museum", "cafe", "village", "playground", "bakery", "rescue"];

const HALL: &str =
    "start = 'hall'\nplace.hall.exits.north = 'yard'\nplace.yard.exits.south = 'hall'\ncast.nan = {}\n";

fn sample(world: &str, seed: u64) -> Play {
    Play::with(&load(&Request::of(world)).unwrap(), real_time(seed), &["ada"])
}

fn choices(play: &Play, who: &str) -> Vec<Choice> {
    play.sim.world().choices(&who.into())
}

fn ids(play: &Play, who: &str) -> Vec<String> {
    choices(play, who).into_iter().map(|choice| choice.id).collect()
}

fn offers(play: &Play, id: &str) -> bool {
    ids(play, "ada").contains(&id.to_string())
}

/// The first line that Ada reads on handing in a choice with this number.
fn choose_numbered(play: &mut Play, number: u64, id: &str, fill: &[&str]) -> String {
    let picked = Picked { id: id.into(), fill: fill.iter().map(|value| value.to_string()).collect() };
    play.sim.send(Input::Player(
        play.players[0].1,
        PlayerToWorld::Choose { number, picked, trace: Trace::default() },
    ));
    play.sim.settle();
    play.wait(0).lines().next().unwrap_or_default().into()
}

fn choose(play: &mut Play, id: &str, fill: &[&str]) -> String {
    choose_numbered(play, 0, id, fill)
}

/// Each action and saying is as likely as any other, or else a walk would never leave the first room.
fn any_of(choices: &[Choice], dice: &mut troupe_model::Dice) -> Choice {
    let name = |choice: &Choice| choice.id.split('(').next().unwrap().to_string();
    let whole = Vec::from_iter(choices.iter().filter(|choice| choice.blanks.is_empty()));
    let names = Vec::from_iter(BTreeSet::from_iter(whole.iter().map(|choice| name(choice))));
    let wanted = if dice.below(6) == 0 && names.contains(&"go".into()) {
        "go"
    } else {
        &names[dice.below(names.len())]
    };
    let alike = Vec::from_iter(whole.into_iter().filter(|choice| name(choice) == wanted));
    alike[dice.below(alike.len())].clone()
}

#[test]
fn the_pyramid_is_solved_by_choices_alone() {
    let mut play = sample("pyramid", 0);
    let listed = choices(&play, "ada");
    let has = |id: &str, label: &str, kind| {
        listed.contains(&Choice { id: id.into(), label: label.into(), kind, blanks: vec![] })
    };
    assert!(has("push(eye)", "push the Eye of Horus", ChoiceKind::Do));
    assert!(has("ask_for(harker, map)", "ask Harker for the brittle map", ChoiceKind::Say));
    assert!(has("ask_about(harker, curse)", "ask Harker about the curse", ChoiceKind::Say));
    assert!(offers(&play, "push(lamp)"), "the list must not point at the answer");
    for id in ["push(eye)", "push(eye)", "go(south)", "open(sarcophagus)", "take(scarab)"] {
        assert!(offers(&play, id), "{id}");
        choose(&mut play, id, &[]);
    }
    assert!(play.holds("in(scarab, ada)"));
}

#[test]
fn nonsense_is_left_out() {
    let play = sample("pyramid", 0);
    for who in ["ada", "harker"] {
        let listed = choices(&play, who);
        assert!(listed.iter().all(|choice| !choice.id.contains(who)), "{listed:?}");
        assert_eq!(BTreeSet::from_iter(listed.iter().map(|choice| &choice.label)).len(), listed.len());
        for start in [
            "help",
            "inventory",
            "pronoun",
            "kick(eye",
            "pull",
            "reckon",
            "claim",
            "stop",
            "ask_for(harker, eye",
        ] {
            assert!(listed.iter().all(|choice| !choice.id.starts_with(start)), "{who} is offered {start}");
        }
    }
    let alone = Play::new("place.hall = {}");
    assert!(ids(&alone, "ada").iter().all(|id| !id.starts_with("ask")));
    assert_eq!(ids(&alone, "nobody"), [""; 0]);
}

#[test]
fn every_choice_of_a_player_succeeds_and_was_foreseen() {
    for world in SAMPLES {
        let (mut play, mut dice, ada) = (sample(world, 1), Seed(1).dice(world), Id::from("ada"));
        let possible = play.sim.world().possible_choices(&ada);
        assert_eq!(possible, sample(world, 2).sim.world().possible_choices(&ada));
        let foreseen = BTreeSet::from_iter(possible.iter().map(|choice| choice.id.clone()));
        assert_eq!(foreseen.len(), possible.len(), "{world} repeats an id");
        let is_made =
            |id: &str| id.split('_').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
        for _ in 0..40 {
            let listed = choices(&play, "ada");
            for choice in listed.iter().filter(|choice| choice.blanks.is_empty() && !is_made(&choice.id)) {
                assert!(foreseen.contains(&choice.id), "{world} did not foresee {choice:?}");
            }
            let (choice, before) = (any_of(&listed, &mut dice), play.sim.journal().len());
            let reply = choose(&mut play, &choice.id, &[]);
            let mut since = play.sim.journal()[before..].iter();
            let is_refused =
                since.any(|entry| matches!(entry.record, troupe_world::Record::InputRefusal { .. }));
            assert!(!is_refused && !reply.is_empty(), "in {world}, {choice:?} got: {reply}");
            play.wait(1);
        }
        assert_eq!(play.sim.world().possible_choices(&ada), possible, "{world}");
    }
}

#[test]
fn every_choice_of_anybody_is_an_act_that_the_world_allows_and_its_label_means_the_same() {
    for world in SAMPLES {
        let mut play = sample(world, 1);
        play.wait(30);
        let world_now = play.sim.world();
        for who in world_now.cast().take(3).chain([&"ada".into()]) {
            let listed = world_now.choices(who);
            let printed = Vec::from_iter(world_now.choice_ids(who).iter().map(ToString::to_string));
            assert_eq!(printed, ids(&play, who));
            for choice in listed.iter().filter(|choice| choice.blanks.is_empty()) {
                let chosen = world_now.chosen(who, &choice.id, &[]).unwrap();
                if choice.kind == ChoiceKind::Do && !["look", "inventory"].contains(&choice.id.as_str()) {
                    let typed = world_now.commanded(who, &choice.label);
                    assert_eq!(typed, Ok(chosen), "in {world}, {who} typed \"{}\"", choice.label);
                }
            }
        }
    }
}

#[test]
fn a_saying_has_the_meaning_that_its_words_would_have_had() {
    let mut play = Play::new(&format!("{HALL}day = {{}}\ncast.tom.in = 'yard'\nthing.cup.in = 'hall'"));
    let (mut compared, ada) = (0, Id::from("ada"));
    for choice in choices(&play, "ada").iter().filter(|choice| choice.blanks.is_empty()) {
        let Ok(chosen) = play.sim.world().chosen(&ada, &choice.id, &[]) else { continue };
        let Some(given) = chosen.meaning else { continue };
        let last =
            |play: &Play| play.story().into_iter().rfind(|event| event.actor == Some(ada.clone())).unwrap();
        choose(&mut play, &choice.id, &[]);
        assert!(given.is_given && last(&play).meaning == Some(given.clone()), "{choice:?}");
        play.reply(&format!("say to nan {}", last(&play).words().unwrap()));
        let read = last(&play).meaning.clone().unwrap();
        assert_eq!(
            (&read.intent, &read.content, &read.to),
            (&given.intent, &given.content, &given.to),
            "{choice:?}"
        );
        compared += 1;
    }
    assert!(compared > 15, "{compared}");
}

#[test]
fn a_saying_is_not_interpreted_so_its_words_can_be_in_any_language() {
    let mut play = Play::new(&format!(
        "{HALL}saying.ask_wellbeing = {{ label = 'fragen', words = 'Wie geht es, {{Whom}}?' }}"
    ));
    assert_eq!(choose(&mut play, "ask_wellbeing(nan)", &[]), "You say to Nan, \"Wie geht es, Nan?\"");
    let asked = play.story().into_iter().rfind(|event| event.actor.as_deref() == Some("ada")).unwrap();
    play.wait(10);
    assert!(asked.is("wellbeing") && play.story().iter().any(|event| event.answers == Some(asked.seq)));
}

#[test]
fn a_packs_own_intents_and_topics_can_be_said_and_replies_wait_for_something_to_reply_to() {
    let mut play = Play::new(&format!(
        "{HALL}intent.flood.examples = ['was there a flood|deluge?']\ntopic.money = ['how much']
        response.flood = {{ on = 'flood', do = {{ say = 'Did you see it?' }} }}
        response.money = {{ on = 'money', do = {{ say = 'Sixpence.' }} }}"
    ));
    assert!(choices(&play, "ada").iter().any(|choice| choice.label == "say to Nan, \"Was there a flood?\""));
    assert!(!offers(&play, "yes(nan)") && !offers(&play, "ask_why(nan)"));
    for (id, answer, reply) in
        [("flood(nan)", "Did you see it?", "yes(nan)"), ("money(nan)", "Sixpence.", "ask_why(nan)")]
    {
        choose(&mut play, id, &[]);
        let is_answered = |play: &Play| play.story().iter().any(|event| event.text.contains(answer));
        for _ in 0..20 {
            if !is_answered(&play) {
                play.wait(1);
            }
        }
        assert!(is_answered(&play), "{id}");
        assert!(offers(&play, reply), "{id}");
    }
}

#[test]
fn only_what_has_been_seen_is_asked_after_and_nothing_hidden_is_named() {
    let mut play = Play::new(&format!(
        "{HALL}cast.spy.in = 'cellar'\nplace.cellar = {{}}\nthing.cup.in = 'yard'
        thing.chest = {{ in = 'hall', is = ['container', 'openable', 'fixture'] }}
        thing.ruby = {{ in = 'chest', known = 'it is glass' }}\nthing.note = {{ in = 'hall', facts = 'hidden' }}
        thing.prize.known = 'it is gold'\nthing.king.known = 'he is dead'
        action.thump = {{ typed = 'thump', secret = true, then = 'in(prize, Actor)', tell = 'Thump.' }}"
    ));
    let told = format!("{:?}", choices(&play, "ada"));
    for secret in ["spy", "cellar", "cup", "ruby", "note", "prize", "thump"] {
        assert!(!told.contains(secret), "{secret} is in {told}");
    }
    assert!(offers(&play, "ask_about(nan, king)"));
    play.reply("north. south");
    assert!(offers(&play, "ask_where(nan, cup)") && !offers(&play, "ask_where(nan, chest)"));
}

#[test]
fn in_a_crowd_talk_is_for_whoever_was_last_addressed() {
    let mut play = Play::new(&format!("{HALL}cast.ott = {{}}\ncast.pam = {{}}"));
    assert!(offers(&play, "greet(pam)") && !offers(&play, "ask_news(pam)"));
    choose(&mut play, "greet(pam)", &[]);
    assert!(offers(&play, "ask_news(pam)") && !offers(&play, "ask_news(nan)"));
    assert_eq!(choose(&mut play, "ask_news(ott)", &[]), "You say to Ott, \"What's the news?\"");
}

#[test]
fn an_author_decides_what_is_offered() {
    let things = "thing.lever.in = 'hall'\nthing.coin1 = { name = 'coin', in = 'hall' }\nthing.coin2 = { name = 'coin', in = 'hall' }";
    let play = Play::new(&format!(
        "{HALL}{things}\nchoice.pull = 'Thing = lever'\nchoice.sigh = 'false'\nsaying.insult.when = 'false'
        action.pinch = {{ typed = 'pinch {{Whom:person}}', tell = 'Ow.', case.awake = {{ when = 'Whom = Actor', tell = 'No dream.' }} }}"
    ));
    for (id, is_offered) in [
        ("pull(lever)", true),
        ("pull(coin1)", false),
        ("sigh", false),
        ("insult(nan)", false),
        ("pinch(ada)", true),
        ("take(coin1)", true),
        ("take(coin2)", false),
    ] {
        assert_eq!(offers(&play, id), is_offered, "{id}");
    }
    for (text, message) in [
        ("choice.pulll = 'true'", "did you mean \"pull\"?"),
        ("choice.pull = 'heavvy(Thing)'", "heavvy"),
        ("saying.flod.words = 'Eh?'", "intent or topic"),
        ("saying.ask_where.about = 'thing'", "no words"),
        ("saying.yes.words = 'Yes, {Thing}.'", "nothing gives `Thing` a value"),
        ("saying.bow = { label = 'bow', act = 'bow(Whom)' }", "bow"),
    ] {
        let error = try_load(&[("world.toml", format!("{HALL}{text}"))], &[]).err().unwrap().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn blanks_are_filled_and_a_wrong_choice_says_what_is_possible() {
    let mut play = Play::new(&format!(
        "{HALL}action.dial = {{ typed = 'dial {{Code:number}}', tell = 'Click: {{Code}}.' }}"
    ));
    assert_eq!(choose(&mut play, "dial(Code)", &["47"]), "Click: 47.");
    assert_eq!(choose(&mut play, "say(Words, nan)", &["one. two\u{1b}"]), "You say to Nan, \"one. two\"");
    for (id, fill, reply) in [
        ("dial(Code)", &["x"][..], "The blank Code takes a whole number, such as 3."),
        ("dial(Code)", &[], "The choice dial(Code) was given 0 values, and has 1 blank: Code."),
        ("say(Words)", &[" "], "The blank Words is empty."),
        ("go(west)", &[], "\"go(west)\" is not a choice now. You could choose go(north)."),
        ("say(Words)", &["a".repeat(3000).as_str()], "That choice is too long. The limit is 2048 bytes."),
    ] {
        assert_eq!(choose(&mut play, id, fill), reply);
    }
    for id in ["", "((", "X", "3", "help", &"f(".repeat(600)] {
        assert!(choose(&mut play, id, &[]).contains("is not a choice now. You could choose "), "{id}");
    }
}

#[test]
fn a_numbered_choice_is_done_once_and_a_muted_player_keeps_the_packs_words() {
    let mut play = Play::new(HALL);
    assert_eq!(choose_numbered(&mut play, 1, "sigh", &[]), "You sigh.");
    assert_eq!(choose_numbered(&mut play, 1, "sigh", &[]), "");
    play.sim.intervene(Intervention::Mute("ada".into())).unwrap();
    play.sim.settle();
    play.wait(0);
    assert!(choices(&play, "ada").iter().all(|choice| choice.blanks.is_empty()));
    assert_eq!(choose(&mut play, "say(Words)", &["rude"]), play.reply("say rude"));
    assert_eq!(choose(&mut play, "farewell(nan)", &[]), "You say to Nan, \"Goodbye.\"");
}

#[test]
fn the_moves_of_a_game_are_choices() {
    let mut play = Play::new(&format!("{HALL}thing.table = {{ in = 'hall', is = 'chess_table' }}"));
    choose(&mut play, "challenge(nan, chess)", &[]);
    let possible = play.sim.world().possible_choices(&"ada".into());
    let moves =
        Vec::from_iter(choices(&play, "ada").into_iter().filter(|choice| choice.id.starts_with("play(")));
    assert!(moves.len() == 20 && moves.iter().all(|choice| possible.contains(choice)));
    assert!(choose(&mut play, r#"play(_, _, "e2e4")"#, &[]).starts_with("You play"));
}

#[test]
fn what_the_needs_list_is_offered_though_it_is_not_in_sight() {
    assert!(offers(&sample("playground", 0), "invite(scout, hide_and_seek)"));
    let play = Play::new(&format!(
        "{HALL}place.fair = {{ known = 'it is far', facts = 'road' }}\nplace.den.facts = 'road'
        action.drive = {{ typed = 'drive to {{Place:any}}', needs = 'road(Place)', then = 'in(Actor, Place)', tell = 'Off.' }}"
    ));
    assert!(offers(&play, "drive(fair)") && !offers(&play, "drive(den)"));
}

#[test]
fn a_command_in_english_is_read_for_a_character() {
    let play = sample("pyramid", 0);
    let (world, harker) = (play.sim.world(), Id::from("harker"));
    let read = |text: &str| world.commanded(&harker, text).map(|chosen| chosen.act.to_string());
    assert_eq!(read("push the eye").unwrap(), "push(eye)");
    assert_eq!(read("where is the scarab?").unwrap(), "say(\"where is the scarab?\")");
    assert_eq!(read("south").unwrap_err(), "The south wall is solid stone, so far.");
    assert_eq!(read("push eye. go west").unwrap_err(), "Give one command, for one thing at a time.");
    assert_eq!(read("look").unwrap_err(), world.look(&harker));
    assert!(world.look(&harker).contains("Ada is here."));
}

#[test]
fn choices_stay_the_same_for_as_long_as_their_revision_does() {
    for world in ["pyramid", "cafe"] {
        let (mut play, mut dice, mut kept) = (sample(world, 3), Seed(3).dice(world), 0);
        for _ in 0..80 {
            let (revision, listed) = (play.sim.world().choices_revision(), choices(&play, "ada"));
            choose(&mut play, &any_of(&listed, &mut dice).id, &[]);
            play.wait(1);
            if play.sim.world().choices_revision() == revision {
                assert_eq!(choices(&play, "ada"), listed);
                kept += 1;
            }
        }
        assert!(kept > 0, "{world}");
    }
}

#[test]
fn a_mind_is_told_only_its_own_choices_and_none_of_their_acts_would_be_refused() {
    for name in SAMPLES {
        let edition = load(&Request::of(name)).unwrap().edition;
        let mut world = World::open(State::default(), edition, real_time(0).world).unwrap();
        let (link, key, cast) = (LinkId(1), HostKey([1; 16]), Vec::from_iter(world.cast().cloned()));
        let (brings, takes, only) = (Vec::new(), cast.clone(), Vec::new());
        let hello = HostHello { name: "lab".into(), key, bridge: "none".into(), brings, takes, only };
        world.handle(Input::Host(link, HostToWorld::Hello(hello)));
        let status = world.status();
        let mut ask = |who: &Id, question: &str, about: Term| {
            let epoch = status.cast.iter().find(|casting| casting.character == *who).unwrap().epoch;
            let (pass, question) =
                (LeasePass { character: who.clone(), epoch, key }, Term::new(question, [about]));
            world.handle(Input::Host(link, HostToWorld::Ask { pass, question }));
            let answer =
                world.take_output().deliveries.into_iter().find_map(|(_, delivery)| match delivery {
                    Delivery::Host(WorldToHost::Answer(answer)) => Some(answer),
                    _ => None,
                });
            answer.unwrap().annotations
        };
        for who in &cast {
            let listed = ask(who, "choices", who.into());
            assert!(listed.len() > 5, "{name}: {who}");
            for choice in listed.iter().map(|one| one.what.args()).filter(|args| args[3].args().is_empty()) {
                assert_eq!(ask(who, "refusal", choice[4].clone()), [], "{name}: {who} chose {}", choice[0]);
            }
            assert!(
                cast.iter()
                    .filter(|other| *other != who)
                    .all(|other| ask(who, "choices", other.into()).is_empty())
            );
        }
    }
}

#[test]
fn in_lockstep_a_list_waits_for_the_lines_before_it() {
    let mut options = real_time(0).world;
    options.time_mode = TimeMode::Lockstep;
    let mut world =
        World::open(State::default(), pack("place.hall = {}\nthing.cup.in = 'hall'").edition, options)
            .unwrap();
    let picked = Picked { id: "take(cup)".into(), fill: Vec::new() };
    for message in [
        PlayerToWorld::Join { name: "ada".into(), resume_after: None, claim: Default::default() },
        PlayerToWorld::ListChoices,
        PlayerToWorld::Choose { number: 1, picked, trace: Trace::default() },
        PlayerToWorld::ListChoices,
    ] {
        world.handle(Input::Player(LinkId(1), message));
    }
    // One opens the turn, and the next closes it.
    world.tick();
    world.tick();
    let sent = world.take_output().deliveries.into_iter().filter_map(|(_, delivery)| match delivery {
        Delivery::Player(WorldToPlayer::Choices(all)) => {
            all.into_iter().map(|one| one.id).find(|id| id.starts_with("take") || id.starts_with("drop"))
        }
        Delivery::Player(WorldToPlayer::Done { refused: false, .. }) => Some("done".into()),
        _ => None,
    });
    assert_eq!(Vec::from_iter(sent), ["take(cup)", "done", "drop(cup)"]);
}
